"""Saves tiny models with seeded weights, as transformers does, and records what it computes with them.

    python folders.py [DIR [SCALE]]

Each folder gets an expected.json with the tokens and the outputs of some inputs. SCALE multiplies the widths.
What sentence-transformers adds to a folder is written and computed here, from its documented meaning.
"""

import json
import shutil
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
import transformers as t
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

ROOT = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent)
SCALE = int(sys.argv[2]) if len(sys.argv) > 2 else 1
WIDTH, HIDDEN, VOCABULARY = 8 * SCALE, 12 * SCALE, 24
WORDS = "the a cat dog sat ran on mat red query : ##s".split()
TEXTS = ["The cat sat", "dogs ran on a <pad> red mat", " ".join(["the red dog sat"] * 6)]
PAIRS = [("cat", "the cat sat"), ("a red dog", " ".join(["the dogs ran on"] * 6))]
TOKENS = [[3], [(7 * i * i + i + 1) % VOCABULARY for i in range(14)]]
torch.set_grad_enabled(False)
t.logging.set_verbosity_error()
t.logging.disable_progress_bar()


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value) + "\n")


def edit(path, change):
    value = json.loads(path.read_text())
    change(value)
    write(path, value)


def edit_tensors(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors", {"format": "pt"})


def save(name, kind, config, dtype=torch.float32, **options):
    """Returns the folder and its model. No weight is left at 0 or 1, where a mistake would not show."""
    folder = ROOT / name
    shutil.rmtree(folder, ignore_errors=True)
    torch.manual_seed(len(name))
    model = kind(config).eval()
    for key, weight in model.named_parameters():
        is_scale = weight.dim() == 1 and key.endswith("weight")
        weight.normal_(is_scale, 0.2 if weight.dim() == 1 else 1.5 / WIDTH**0.5)
    model.to(dtype).save_pretrained(folder, **options)
    (folder / "generation_config.json").unlink(missing_ok=True)
    return folder, kind.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")


def record(folder, examples):
    spell = lambda y: [float(f"{value:.7g}") for value in y.flatten().tolist()]
    write(folder / "expected.json", [dict(e, outputs={name: spell(y) for name, y in e["outputs"].items()}) for e in examples])


def save_tokenizer(folder, lowercase=True):
    special = ["[CLS]", "<pad>", "[SEP]", "[UNK]"]
    tokenizer = Tokenizer(models.WordPiece({word: i for i, word in enumerate(special + WORDS)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return tokenizer


def encode(model, tokenizer, length, *texts):
    tokenizer.enable_truncation(length)
    encoded = tokenizer.encode(*texts)
    types = {"token_type_ids": torch.tensor([encoded.type_ids])} if model.config.model_type == "bert" else {}
    return {"tokens": encoded.ids, "types": encoded.type_ids}, model(torch.tensor([encoded.ids]), **types)


def bert(kind, **options):
    return kind(vocab_size=VOCABULARY, hidden_size=WIDTH, intermediate_size=HIDDEN, num_hidden_layers=2, num_attention_heads=2,
                max_position_embeddings=18, **options)


def distilbert(**options):
    return t.DistilBertConfig(vocab_size=VOCABULARY, dim=WIDTH, hidden_dim=HIDDEN, n_layers=2, n_heads=2, max_position_embeddings=18, **options)


def llama(kind, **options):
    sizes = dict(vocab_size=VOCABULARY, hidden_size=WIDTH, intermediate_size=HIDDEN, num_hidden_layers=1, num_attention_heads=4,
                 num_key_value_heads=2, head_dim=WIDTH, max_position_embeddings=64)
    return kind(**sizes | options)


def save_modules(folder, **modules):
    """Each module after the transformer is its configuration, and its weights if it has any."""
    listed = [{"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"}]
    for i, (kind, (config, weights)) in enumerate(modules.items(), 1):
        listed.append({"idx": i, "name": str(i), "path": f"{i}_{kind}", "type": f"sentence_transformers.models.{kind}"})
        if config:
            write(folder / f"{i}_{kind}" / "config.json", config)
        if weights:
            save_file(weights, folder / f"{i}_{kind}" / "model.safetensors")
    write(folder / "modules.json", listed)


def embedder(folder, model, length, finish, prepare=lambda text: text, lowercase=True):
    tokenizer, examples = save_tokenizer(folder, lowercase), []
    for text in TEXTS:
        example, result = encode(model, tokenizer, length, prepare(text))
        examples.append(example | {"texts": [text], "outputs": {"embedding": finish(result.last_hidden_state[0])}})
    record(folder, examples)


def classifier(folder, model, length, inputs, finish):
    tokenizer, examples = save_tokenizer(folder), []
    for texts in inputs:
        texts = [texts] if isinstance(texts, str) else texts
        example, result = encode(model, tokenizer, length, *texts)
        examples.append(example | {"texts": texts, "outputs": {"logits": result.logits[0]} | finish(result.logits[0])})
    record(folder, examples)


def language_model(folder, model):
    results = [(tokens, model(torch.tensor([tokens]), labels=torch.tensor([tokens]))) for tokens in TOKENS]
    record(folder, [{"tokens": tokens, "outputs": {"logits": r.logits[0, -1]}, "loss": r.loss.nan_to_num().item()} for tokens, r in results])


def choose(logits):
    return {"probs": logits.softmax(0), "label": logits.argmax()}


def labels(*names):
    return {"id2label": dict(enumerate(names)), "label2id": {name: i for i, name in enumerate(names)}}


# As all-MiniLM-L6-v2 is saved, with a pooler that is not used.
folder, model = save("bert-embedder", t.BertModel, bert(t.BertConfig))
save_modules(folder, Pooling=({"word_embedding_dimension": WIDTH, "pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}, None),
             Normalize=(None, None))
write(folder / "sentence_bert_config.json", {"max_seq_length": 12, "do_lower_case": False})
write(folder / "tokenizer_config.json", {"do_lower_case": True, "model_max_length": 512})
embedder(folder, model, 12, lambda x: F.normalize(x.mean(0), dim=0))

# As the first BERT was saved: with the heads of pre-training, TensorFlow's names, and a buffer.
folder, model = save("bert-pretrained", t.BertForPreTraining, bert(t.BertConfig, hidden_act="relu", layer_norm_eps=1e-3))
edit_tensors(folder, lambda tensors: {"bert.embeddings.position_ids": torch.arange(18)[None]} | {
    key.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): x for key, x in tensors.items()})
embedder(folder, model.bert, 18, lambda x: x.mean(0))

folder, model = save("distilbert-embedder", t.DistilBertModel, distilbert(), torch.float16)
dense = {"linear.weight": torch.randn(5, 6 * WIDTH) / WIDTH, "linear.bias": torch.randn(5)}
norm = {"norm.weight": torch.randn(5), "norm.bias": torch.randn(5)}
modes = "lasttoken weightedmean_tokens mean_sqrt_len_tokens mean_tokens max_tokens cls_token".split()
save_modules(folder, Pooling=({f"pooling_mode_{mode}": True for mode in modes}, None),
             Dense=({"in_features": 6 * WIDTH, "out_features": 5, "bias": True, "activation_function": "torch.nn.modules.activation.Tanh"}, dense),
             Dropout=({"dropout": 0.2}, None), LayerNorm=({"dimension": 5}, norm))
write(folder / "sentence_bert_config.json", {"max_seq_length": 10, "do_lower_case": True})


def every_pooling(x):
    ramp = torch.arange(1.0, len(x) + 1)
    pooled = torch.cat([x[0], x.amax(0), x.mean(0), x.sum(0) / len(x) ** 0.5, ramp @ x / ramp.sum(), x[-1]])
    return F.layer_norm(F.linear(pooled, *dense.values()).tanh(), [5], *norm.values())


embedder(folder, model, 10, every_pooling, str.lower, lowercase=False)

# The prompt is [CLS], query and the colon.
folder, model = save("xlm-roberta-embedder", t.XLMRobertaModel, bert(t.XLMRobertaConfig, type_vocab_size=1))
save_modules(folder, Pooling=({"embedding_dimension": WIDTH, "pooling_mode": "mean", "include_prompt": False}, None))
write(folder / "config_sentence_transformers.json", {"prompts": {"query": "query: ", "document": ""}, "default_prompt_name": "query"})
embedder(folder, model, 16, lambda x: x[3:].mean(0), lambda text: "query: " + text)

folder, model = save("qwen3-embedder", t.Qwen3Model, llama(t.Qwen3Config))
save_modules(folder, Pooling=({"pooling_mode": ["lasttoken", "mean"]}, None), Normalize=(None, None))
write(folder / "config_sentence_transformers.json", {"truncate_dim": WIDTH + 2})
embedder(folder, model, 64, lambda x: F.normalize(torch.cat([x[-1], x.mean(0)]), dim=0)[:WIDTH + 2])

folder, model = save("bert-reranker", t.BertForSequenceClassification, bert(t.BertConfig, num_labels=1))
classifier(folder, model, 18, PAIRS, lambda logits: {"score": logits.sigmoid()})

folder, model = save("xlm-roberta-reranker", t.XLMRobertaForSequenceClassification,
                     bert(t.XLMRobertaConfig, num_labels=1, sbert_ce_default_activation_function="torch.nn.modules.linear.Identity"))
classifier(folder, model, 16, PAIRS, lambda logits: {"score": logits})

folder, model = save("distilbert-classifier", t.DistilBertForSequenceClassification, distilbert(**labels("bad", 'so "so" {x}', "good")))
write(folder / "tokenizer_config.json", {"model_max_length": 9})
classifier(folder, model, 9, TEXTS, choose)

folder, model = save("roberta-tagger", t.RobertaForSequenceClassification,
                     bert(t.RobertaConfig, problem_type="multi_label_classification", **labels("pets", "sport", "colour")))
classifier(folder, model, 16, TEXTS, lambda logits: {"probs": logits.sigmoid()})

# As the first GPT-2 was saved: without the base model's prefix, and with its masks.
folder, model = save("gpt2", t.GPT2LMHeadModel, t.GPT2Config(vocab_size=VOCABULARY, n_embd=WIDTH, n_layer=2, n_head=2, n_positions=16,
                                                           scale_attn_by_inverse_layer_idx=True))
edit_tensors(folder, lambda tensors: {"h.0.attn.bias": torch.ones(1, 1, 16, 16).tril(), "h.0.attn.masked_bias": torch.tensor(-1e4)} | {
    key.removeprefix("transformer."): x for key, x in tensors.items()})
save_tokenizer(folder)
language_model(folder, model)

# With its rotary positions as transformers 4 wrote them.
llama3 = {"rope_type": "llama3", "factor": 4.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 32}
folder, model = save("llama3", t.LlamaForCausalLM, llama(t.LlamaConfig, tie_word_embeddings=True, rope_parameters=llama3 | {"rope_theta": 50.0}),
                     torch.bfloat16)
edit(folder / "config.json", lambda config: config.update(rope_parameters=None, rope_scaling=llama3, rope_theta=50.0))
language_model(folder, model)

language_model(*save("llama-sharded", t.LlamaForCausalLM, llama(
    t.LlamaConfig, attention_bias=True, mlp_bias=True, rope_parameters={"rope_type": "linear", "factor": 2.0}), max_shard_size=4000 * SCALE**2))

longrope = {"rope_type": "longrope", "short_factor": [1 + i / 3 for i in range(WIDTH // 2)], "long_factor": [9.0] * (WIDTH // 2),
            "original_max_position_embeddings": 16}
language_model(*save("llama-longrope", t.LlamaForCausalLM, llama(t.LlamaConfig, rope_parameters=longrope), torch.float16))

yarn = {"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0, "original_max_position_embeddings": 256}
language_model(*save("qwen2", t.Qwen2ForCausalLM, llama(
    t.Qwen2Config, num_hidden_layers=2, use_sliding_window=True, sliding_window=4, max_window_layers=1, rope_parameters=yarn), torch.bfloat16))

language_model(*save("qwen3", t.Qwen3ForCausalLM, llama(
    t.Qwen3Config, tie_word_embeddings=True, rope_parameters={"rope_type": "dynamic", "factor": 2.0}), torch.bfloat16))
