"""Has Hugging Face's tokenizers do what the tests compare netc with.

    peer.py train FOLDER [CHARSMAP] < texts    writes tokenizers of many kinds, trained on the texts
    peer.py answer TOKENIZER < questions       prints its answers
"""
import json
import os
import struct
import sys
import time

os.environ.update(RAYON_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

from tokenizers import AddedToken, Regex, Tokenizer, decoders as D, models as M, normalizers as N
from tokenizers import pre_tokenizers as P, processors, trainers

SPECIAL = ["<s>", "</s>", "<unk>"]
BYTES = [f"<0x{b:02X}>" for b in range(256)]
ROBERTA = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
BERT = processors.BertProcessing(("</s>", 1), ("<s>", 0))
TEMPLATE = processors.TemplateProcessing("$A </s>:2", "$B:1 <s> $A </s>:2", [("<s>", 0), ("</s>", 1)])
LLAMA3 = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
CASED = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|\p{P}+?(?=\w)|\d\p{S}|[\w\u2014]{2}"


def small_charsmap():
    """A double array in which each node has a block of its own."""
    units, strings = [256 << 10] + [0] * 511, b""
    for key, replacement in {"\n": " ", "\r": " ", "\xa0": " ", "e\u0301": "é", "™": "TM", "\x7f": ""}.items():
        node, base = 0, 256
        for label in key.encode():
            node = base ^ label
            if not units[node]:
                units[node] = (node ^ len(units)) << 10 | label
                units += [0] * 256
            base = node ^ units[node] >> 10
        units[node] |= 1 << 8
        units[base] = 1 << 31 | len(strings)
        strings += replacement.encode() + b"\0"
    return struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + strings


def kinds(charsmap):
    """Yields a name, a model, and the normalisers, pre-tokenisers, post-processor and decoders around it."""
    yield "bert", "WordPiece", [N.BertNormalizer()], [P.BertPreTokenizer()], BERT, [D.WordPiece()]
    yield "cased", "WordPiece", [N.BertNormalizer(lowercase=False), N.NFKD(), N.StripAccents()], [P.Whitespace()], None, []
    yield "roberta", "bytes", [], [P.ByteLevel(add_prefix_space=True)], ROBERTA, [D.ByteLevel()]
    yield "smol", "bytes", [N.NFKC()], [P.Digits(True), P.ByteLevel(add_prefix_space=False)], None, [D.ByteLevel()]
    yield ("llama3", "whole words", [N.NFC()], [P.Split(Regex(LLAMA3), "isolated"), P.ByteLevel(False, use_regex=False)],
           processors.Sequence([processors.ByteLevel(), TEMPLATE]), [D.ByteLevel()])
    yield ("mistral", "fallback", [], [P.Metaspace(prepend_scheme="first", split=False)], TEMPLATE,
           [D.Replace("▁", " "), D.ByteFallback(), D.Fuse(), D.Strip(" ", 1)])
    yield ("splits", "BPE", [N.Strip(), N.Lowercase(), N.Prepend("_")],
           [P.Split(Regex(CASED), "merged_with_previous", invert=True), P.Punctuation("merged_with_next"), P.Digits(), P.CharDelimiterSplit("e")], None, [])
    yield "unigram", "Unigram fallback", [N.Nmt(), N.NFD()], [P.WhitespaceSplit(), P.Metaspace()], BERT, [D.Metaspace()]
    precompiled = N.Precompiled(open(charsmap, "rb").read() if charsmap else small_charsmap())
    yield "xlmr", "Unigram", [precompiled, N.Replace(Regex(" {2,}"), " ")], [P.Metaspace()], ROBERTA, [D.Metaspace()]


def trained(model, normalisers, pre_tokenisers, texts, size):
    common = dict(vocab_size=size, special_tokens=SPECIAL, show_progress=False)
    if model == "WordPiece":
        t, trainer = Tokenizer(M.WordPiece(unk_token="<unk>", max_input_chars_per_word=30)), trainers.WordPieceTrainer(**common)
    elif model.startswith("Unigram"):
        t, trainer = Tokenizer(M.Unigram()), trainers.UnigramTrainer(unk_token="<unk>", **common)
    elif model in ("bytes", "whole words"):
        t, trainer = Tokenizer(M.BPE(ignore_merges=model != "bytes")), trainers.BpeTrainer(initial_alphabet=P.ByteLevel.alphabet(), **common)
    else:
        t, trainer = Tokenizer(M.BPE(unk_token="<unk>", fuse_unk=model == "fallback")), trainers.BpeTrainer(limit_alphabet=size // 4, **common)
    if normalisers:
        t.normalizer = N.Sequence(normalisers)
    t.pre_tokenizer = P.Sequence(pre_tokenisers)
    t.train_from_iterator(texts, trainer)
    if not model.endswith("fallback"):
        return t
    file = json.loads(t.to_str())
    vocab, file["model"]["byte_fallback"] = file["model"]["vocab"], True
    for token in BYTES[:-16]:  # so characters of four bytes stay unknown
        if isinstance(vocab, list):
            vocab.append([token, 0.0])
        else:
            vocab.setdefault(token, len(vocab))
    return Tokenizer.from_str(json.dumps(file))


def train(folder, charsmap=None):
    texts = json.load(sys.stdin)
    size = len(set("".join(texts))) + 3 * len(texts)
    for name, model, normalisers, pre_tokenisers, processor, decoders in kinds(charsmap):
        t = trained(model, normalisers, pre_tokenisers, texts, size)
        t.add_special_tokens([AddedToken("<mask>", lstrip=True), AddedToken("[SEP]", rstrip=True)])
        t.add_tokens([AddedToken("Café", single_word=True), AddedToken("func", normalized=False, single_word=True), "<|"])
        if processor:
            t.post_processor = processor
        if decoders:
            t.decoder = D.Sequence(decoders)
        if name == "smol":
            t.enable_truncation(99, direction="left")
        t.save(os.path.join(folder, name + ".json"), pretty=False)


def answer(path):
    t, asked = Tokenizer.from_file(path), json.load(sys.stdin)
    direction = (t.truncation or {}).get("direction", "right")
    t.no_padding()
    t.no_truncation()
    texts, tokens, seconds = asked["Texts"], [], 0
    for first in range(0, len(texts), 1000):
        start = time.process_time()
        encodings = t.encode_batch_fast(texts[first:first + 1000])  # its fastest way, with no offsets
        seconds += time.process_time() - start
        tokens += [e.ids for e in encodings]
    t.enable_truncation(asked["Bound"], direction=direction)
    cut = [t.encode(*group) for group in asked["Groups"]]
    json.dump(dict(Tokens=tokens, Seconds=seconds, Cut=[[e.ids, e.type_ids] for e in cut],
                   Decoded=t.decode_batch(asked["Tokens"])), sys.stdout)


dict(train=train, answer=answer)[sys.argv[1]](*sys.argv[2:])
