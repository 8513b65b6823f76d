# A worker for Dataflow or Flink, with spaCy's pipeline for --parser. From the root of a clone:
#   docker build -f deploy/Dockerfile -t IMAGE .
# The image's Python and Beam must be those of the machine that submits the job.
ARG PYTHON=3.11
ARG BEAM=2.77.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM}
ARG BEAM

COPY pyproject.toml setup.py constraints.txt README.md LICENSE NOTICE /src/
COPY schemas /src/schemas
COPY coref_lib /src/coref_lib
COPY pipelines /src/pipelines
COPY configs /src/configs
# The image's Beam stays. The build fails if coref-beam does not allow that version.
RUN sed -i "s/^apache-beam==.*/apache-beam==${BEAM}/" /src/constraints.txt \
    && pip install --no-cache-dir --constraint /src/constraints.txt '/src[aws,gcp,text]' \
    && python -m spacy download en_core_web_md \
    && rm -r /src

# The kernels for raw text are compiled now, for a processor that any worker has.
# Workers on one machine share any others, which the first of them compiles.
ENV NUMBA_CACHE_DIR=/var/cache/coref-kernels NUMBA_CPU_NAME=generic
RUN yes '"Are you well?" Ada King asked Tom. "I am," he told her.' | head -n 100 > /tmp/story.txt \
    && for model in fast balanced; do \
        coref predict /tmp/story.txt --model $model --with-names --replace-pronouns --out - > /dev/null || exit; \
    done \
    && chmod -R a+rwX $NUMBA_CACHE_DIR
