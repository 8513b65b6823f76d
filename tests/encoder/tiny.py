"""An encoder of RoBERTa's kind with random weights, small enough to train in a moment."""

from tests.corpora import SAMPLE, read


def write_tiny_encoder(folder, seed=0):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from tokenizers.processors import RobertaProcessing
    from transformers import RobertaConfig, RobertaModel

    texts = [" ".join(record.document.words) for record in read(SAMPLE / "train.conll")]
    tokenizer = ByteLevelBPETokenizer()
    marks = ["<s>", "<pad>", "</s>"]
    tokenizer.train_from_iterator(texts, 500, special_tokens=marks, show_progress=False)
    tokenizer.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    torch.manual_seed(seed)
    config = RobertaConfig(
        vocab_size=500,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=66,
    )
    RobertaModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
