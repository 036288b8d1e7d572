"""Speaks a sentence to a .wav file, with a published voice of Piper's.

The program espeak-ng gives the phonemes. The voice decides how long each one lasts,
so its graph runs in stages, and the same programs serve every sentence.
"""

import argparse
import json
import re
import subprocess
import unicodedata
import wave
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

import tuff

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"


def download(voice: str) -> tuple[str, Any]:
    """Returns the path of a voice's model, and its settings."""
    model, settings = (
        hf_hub_download("rhasspy/piper-voices", voice + suffix)
        for suffix in (".onnx", ".onnx.json")
    )
    return model, json.loads(Path(settings).read_bytes())


def find_phonemes(text: str, language: str) -> str:
    """espeak-ng drops punctuation, at which the voice pauses, so this puts it back."""
    command = "espeak-ng", "-q", "--ipa", "-v", language, "--stdin"
    clauses = []
    for words, mark in re.findall(r"(.+?)(?:([,.:;!?])\s+|$)", text + " ", re.DOTALL):
        sounds = subprocess.check_output(command, input=words, encoding="utf-8").split()
        if sounds:
            clauses.append(" ".join(sounds) + mark)
    return unicodedata.normalize("NFD", " ".join(clauses))


def encode(phonemes: str, ids: Mapping[str, list[int]]) -> list[int]:
    """^ begins a sentence, $ ends it, and _ follows all but that."""
    spaced = "_".join(["^", *(sound for sound in phonemes if sound in ids), "$"])
    return [number for sound in spaced for number in ids[sound]]


def write_wave(path: str, samples: NDArray[np.float32], rate: int) -> None:
    loud = samples * (32767 / max(np.abs(samples).max(), 0.01))
    with open(path, "wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, len(loud), "NONE", ""))
        sound.writeframes(loud.astype(np.int16).tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="Volcanic ash hardens into tuff.")
    parser.add_argument("-o", dest="output", default="speech.wav", metavar="FILE.wav")
    parser.add_argument("--voice", default=VOICE, help="within rhasspy/piper-voices")
    arguments = parser.parse_args()
    path, settings = download(arguments.voice)
    try:
        phonemes = find_phonemes(arguments.text, settings["espeak"]["voice"])
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"error: cannot run espeak-ng: {error}") from None
    if not phonemes:
        parser.error("expected some words to speak")
    print(phonemes, flush=True)

    ids = encode(phonemes, settings["phoneme_id_map"])
    names = "noise_scale", "length_scale", "noise_w"
    scales = [settings["inference"][name] for name in names]
    speaker = [[0]] if settings["num_speakers"] > 1 else []
    samples = tuff.from_onnx(path)([ids], [len(ids)], scales, *speaker)

    rate = settings["audio"]["sample_rate"]
    try:
        write_wave(arguments.output, np.asarray(samples).ravel(), rate)
    except OSError as error:
        raise SystemExit(f"error: {error}") from None
    print(f"{arguments.output}: {samples.size / rate:.2f} s at {rate} Hz")


if __name__ == "__main__":
    main()
