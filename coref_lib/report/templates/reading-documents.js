// Loading and searching the documents. They come in parts, inside the page or in a folder beside it.

const documentCount = data.sizes.reduce((sum, size) => sum + size, 0);
const catalogues = [];
let entitiesOfCorpus;

async function loadRows(name) {
  if (!data.folder) {
    await new Promise((resume) => setTimeout(resume)); // so that a long search leaves room for typing
    return JSON.parse(byId(name).textContent);
  }
  const script = element("script", { src: `${encodeURIComponent(data.folder)}/${name}.js` });
  await new Promise((done) => document.head.append(Object.assign(script, { onload: done, onerror: done })));
  script.remove();
  if (!script.rows) throw new Error(`Cannot read ${data.folder}/${name}.js. Keep that folder beside this page.`);
  return script.rows;
}

const catalogueOf = (part) => (catalogues[part] ??= loadRows(`catalogue-${part}`));

// Documents are numbered from 1.
async function loadDocument(number) {
  let [part, at] = [0, number - 1];
  while (at >= data.sizes[part]) at -= data.sizes[part++];
  const [catalogue, texts] = await Promise.all([catalogueOf(part), loadRows(`documents-${part}`)]);
  return { ...texts[at], name: catalogue[at].name };
}

// Only one part's texts are held at a time.
async function* everyDocument(withTexts = false) {
  let number = 0;
  for (const part of data.sizes.keys()) {
    const texts = withTexts ? await loadRows(`documents-${part}`) : [];
    for (const [at, entry] of (await catalogueOf(part)).entries()) yield { ...entry, number: ++number, text: texts[at] };
  }
}

// A document may have several entities with one id. Its largest stands for them.
async function indexCorpus() {
  const index = new Map();
  for await (const { number, name, linked } of everyDocument()) {
    for (const { corpus_entity: id, entity, mentions } of linked.toSorted((a, b) => b.mentions - a.mentions)) {
      if (!index.has(id)) index.set(id, []);
      const last = index.get(id).at(-1);
      if (last?.number === number) last.mentions += mentions;
      else index.get(id).push({ number, name, entity, mentions });
    }
  }
  return index;
}

const documentsWith = async (id) => (await (entitiesOfCorpus ??= indexCorpus())).get(id) ?? [];

// A query is plain words, in any letter case and with either apostrophe.
function patternOf(query) {
  const escaped = query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return escaped ? new RegExp(escaped.replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]"), "giu") : null;
}

const matches = (pattern, text) => text.search(pattern) >= 0;

const spacedWords = ({ words, gaps }, first = 0, end = words.length) =>
  words.slice(first, end).map((word, at) => (gaps[first + at] === "1" ? `${word} ` : word));

// The spans of words in which the pattern is found.
function findPassages(text, pattern) {
  const words = spacedWords(text);
  let [word, offset] = [0, 0];
  const wordAt = (place) => {
    while (offset + words[word].length <= place) offset += words[word++].length;
    return word;
  };
  return Array.from(words.join("").matchAll(pattern), (found) => [
    wordAt(found.index),
    wordAt(found.index + found[0].length - 1) + 1,
  ]);
}
