import struct

import numpy as np
import pytest
import soundfile
import soxr
from small_models import cosine, speech

from vtspeaker.errors import InputError
from vtspeaker.signal.audio import read_audio

FORMATS = [
    ("a.wav", "WAV", "PCM_16", 44_100),
    ("a.wav", "WAV", "FLOAT", 8000),
    ("a.wav", "WAV", "ALAW", 8000),
    ("a.wav", "WAV", "GSM610", 8000),
    ("a.wav", "WAVEX", "PCM_24", 96_000),
    ("a.wav", "RF64", "PCM_16", 16_000),
    ("a.aiff", "AIFF", "PCM_16", 16_000),
    ("a.flac", "FLAC", "PCM_16", 16_000),
    ("a.ogg", "OGG", "VORBIS", 22_050),
    ("a.opus", "OGG", "OPUS", 48_000),
    ("a.mp3", "MP3", "MPEG_LAYER_III", 44_100),
    ("a.sph", "NIST", "PCM_16", 11_025),
    ("a.sph", "NIST", "ULAW", 8000),
]


@pytest.fixture(params=FORMATS, ids=lambda own: "-".join(own[1:3]))
def file(request, tmp_path):
    name, kind, subtype, rate = request.param
    soundfile.write(
        tmp_path / name, soxr.resample(speech(1), 8000, rate), rate, subtype, None, kind
    )
    return tmp_path / name


def test_every_format_and_rate_gives_the_speech_back(file):
    samples = read_audio(file)
    assert len(samples) == pytest.approx(len(speech(1)), abs=640)
    assert cosine(samples[:40_000], speech(1)[:40_000]) > 0.9


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_file_cut_short_is_refused(file, share):
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError, match=f"{file.name} is (truncated or )?damaged"):
        read_audio(file)


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0])
def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path, size):
    soundfile.write(path := tmp_path / "a.wav", speech(1), 8000)
    data = bytearray(path.read_bytes())
    data[4:8], data[40:44] = struct.pack("<I", min(size + 36, 2**32 - 1)), struct.pack("<I", size)
    path.write_bytes(data)
    if size:
        assert len(read_audio(path)) == len(speech(1))
    else:
        with pytest.raises(InputError, match="header"):
            read_audio(path)


def test_a_long_file_is_read_in_blocks_without_a_seam(tmp_path):
    samples = soxr.resample(np.tile(speech(1), 5), 8000, 48_000)
    soundfile.write(tmp_path / "a.wav", samples, 48_000, "FLOAT")
    np.testing.assert_allclose(
        read_audio(tmp_path / "a.wav"), soxr.resample(samples, 48_000, 8000), atol=1e-5
    )


def test_a_call_needs_its_channel_named(tmp_path):
    soundfile.write(path := tmp_path / "call.sph", np.c_[speech(1), speech(2)], 8000, format="NIST")
    np.testing.assert_allclose(read_audio(path, 2), speech(2), atol=1e-4)
    with pytest.raises(InputError, match="name the channel"):
        read_audio(path)
    with pytest.raises(InputError, match="no channel 3"):
        read_audio(path, 3)


def test_shorten_is_refused_with_the_command_to_convert_it(tmp_path):
    header = b"NIST_1A\n   1024\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n"
    (path := tmp_path / "my call.sph").write_bytes(header.ljust(2000))
    with pytest.raises(InputError, match=r"sph2pipe -f wav -p '.*my call\.sph'"):
        read_audio(path)


def test_audio_past_the_limit_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(5 * 3600 * 10), 10)
    with pytest.raises(InputError, match="limit of 4 hours"):
        read_audio(tmp_path / "a.wav")
