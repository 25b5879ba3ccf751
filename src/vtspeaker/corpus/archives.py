"""Where the official LibriSpeech archives are, and their checksums."""

from vtspeaker.errors import InputError
from vtspeaker.settings import LibriSpeechSettings

_MD5 = {
    "dev-clean": "42e2234ba48799c1f50f24a7926300a1",
    "dev-other": "c8d0bcc9cca99d4f8b62fcc847357931",
    "test-clean": "32fa31d27d2e1cad72775fee3f4849a9",
    "test-other": "fb5a50374b501bb3bac4815ee91d3135",
    "train-clean-5": "5df7d4e78065366204ca6845bb08f490",
    "train-clean-100": "2a93770f6d5c6c964bc36631d331a522",
    "train-clean-360": "c0e676e450a7ff2f54aeade5171606fa",
    "train-other-500": "d1a0fd59409feb2c614ce4d30c387708",
}


def archive_of(subset: str, settings: LibriSpeechSettings) -> tuple[str, str]:
    """Its URL and MD5."""
    checksums = _MD5 | settings.md5
    if subset not in checksums:
        raise InputError(f"LibriSpeech has no subset {subset}; use {', '.join(checksums)}")
    resource = 31 if subset == "train-clean-5" else 12
    return f"{settings.url.rstrip('/')}/{resource}/{subset}.tar.gz", checksums[subset]
