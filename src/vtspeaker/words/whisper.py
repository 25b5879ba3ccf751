"""Words from a Whisper model, run by CTranslate2."""

import math
import tempfile
from collections.abc import Iterator, Mapping
from itertools import batched
from pathlib import Path

import ctranslate2
import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d
from tokenizers import Tokenizer
from transformers import AutoTokenizer, WhisperFeatureExtractor

from vtspeaker.arrays import Array
from vtspeaker.signal.band import HOP, RATE
from vtspeaker.signal.spans import merged, spans_of
from vtspeaker.words.timed import LONGEST_WINDOW, Timed, spoken_words

_MODEL_RATE, _MODEL_FRAMES = 16000, 3000
_LONGEST_PAUSE, _MARGIN = 200, 20  # frames
_MOST_TOKENS_PER_FRAME = 0.07  # ends the loops that noise can start
_BATCH = 5


def converted(model: str) -> dict[str, bytes]:
    """The files of a model from Hugging Face or from a folder, with 8-bit weights."""
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(model)
        converter.convert(folder, quantization="int8", force=True)
        files = {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
    tokenizer = AutoTokenizer.from_pretrained(model).backend_tokenizer
    return files | {"tokenizer.json": tokenizer.to_str().encode()}


def windows(samples: Array, speech: Array) -> Iterator[tuple[int, int]]:
    """The stretches of speech, with long ones cut into like parts where they are quietest."""
    power = np.square(samples[: len(speech) * HOP]).reshape(-1, HOP).sum(axis=1)
    power = uniform_filter1d(power, 21)
    stretches = merged(spans_of(speech), _LONGEST_PAUSE) + np.array([-_MARGIN, _MARGIN])
    for start, end in stretches.clip(0, len(speech)).tolist():
        while end - start > LONGEST_WINDOW:
            even = (end - start) // math.ceil((end - start) / (0.85 * LONGEST_WINDOW))
            first = start + int(0.83 * even)
            cut = first + int(power[first : start + int(1.17 * even)].argmin())
            yield start, cut
            start = cut
        yield start, end


class Recogniser:
    def __init__(self, files: Mapping[str, bytes], padding_seconds: float) -> None:
        self.model = ctranslate2.models.Whisper("whisper", files=dict(files), intra_threads=1)
        self.tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        self.extractor = WhisperFeatureExtractor(self.model.n_mels)
        self.padding = round(padding_seconds * RATE / HOP)
        task = ["<|en|>", "<|transcribe|>"] if self.model.is_multilingual else []
        self.prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
        # Without digits the model spells numbers out, as the dictionary does.
        pieces = self.tokenizer.get_vocab(with_added_tokens=False)
        self.digits = sorted(k for piece, k in pieces.items() if set(piece) & set("0123456789"))

    def _texts(self, samples: Array, spans: tuple[tuple[int, int], ...]) -> list[str]:
        longest = max(end - start for start, end in spans)
        frames = min(_MODEL_FRAMES, (longest + self.padding) // 2 * 2)
        pieces = [soxr.resample(samples[a * HOP : b * HOP], RATE, _MODEL_RATE) for a, b in spans]
        features = self.extractor(
            [piece * (0.5 / max(np.abs(piece).max(), 1e-9)) for piece in pieces],
            sampling_rate=_MODEL_RATE,
            max_length=frames * self.extractor.hop_length,
            return_tensors="np",
        ).input_features
        results = self.model.generate(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(features)),
            [self.prompt] * len(spans),
            beam_size=1,
            max_length=2 * (10 + int(_MOST_TOKENS_PER_FRAME * longest)),  # it uses half
            no_repeat_ngram_size=6,
            suppress_tokens=[-1, *self.digits],
        )
        return [self.tokenizer.decode(result.sequences_ids[0]) for result in results]

    def words(self, samples: Array, speech: Array) -> Timed:
        """Each word has the span of the window in which it was heard."""
        texts: dict[tuple[int, int], str] = {}
        by_length = sorted(windows(samples, speech), key=lambda span: span[0] - span[1])
        for spans in batched(by_length, _BATCH, strict=False):
            texts.update(zip(spans, self._texts(samples, spans), strict=True))
        return Timed.of([(w, *span) for span in sorted(texts) for w in spoken_words(texts[span])])
