"""The steps of Kaldi's sre10/v1 recipe, with a diagonal UBM and LDA. Kaldi must be on PATH."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

MFCC = "--sample-frequency=8000 --low-freq=20 --high-freq=3700 --num-ceps=20 --dither=0"


def shell(script: str, **words: object) -> None:
    """Each {name} in the script becomes that word, or those words, quoted."""
    quoted = {
        name: shlex.join(map(str, word if isinstance(word, list) else [word]))
        for name, word in words.items()
    }
    finished = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script.format(**quoted)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "LC_ALL": "C"},
        stderr=subprocess.PIPE,
        text=True,
    )
    if finished.returncode:
        raise SystemExit(f"{finished.stderr[-2000:]}\nKaldi failed in: {script}")


def _mfcc(data: Path, out: Path) -> None:
    """Normalised speech frames with their derivatives, for one data folder."""
    shell(
        f"compute-mfcc-feats {MFCC} --frame-length=20 "
        """scp:{data}/wav.scp ark:{out}.mfcc
        compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5 \
            ark:{out}.mfcc ark:{out}.vad
        add-deltas --delta-window=3 ark:{out}.mfcc ark:- |
            apply-cmvn-sliding --norm-vars=false --center=true --cmn-window=300 ark:- ark:- |
            select-voiced-frames ark:- ark,s,cs:{out}.vad ark:{out}.partial
        rm {out}.mfcc {out}.vad
        mv {out}.partial {out}""",
        data=data,
        out=out,
    )


@dataclass(frozen=True)
class Kaldi:
    """Models go in `folder`. Features, which no model changes, go in `shared`."""

    folder: Path
    shared: Path
    threads: int
    update_variances: bool = True  # with T, which makes them full

    def _each(self, step: Callable[..., None], *arguments: Iterable[Path]) -> None:
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(step, *arguments))

    def _run(self, script: str, **words: object) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        shell(script, here=self.folder, threads=self.threads, **words)

    def frames(self, data: Sequence[Path]) -> list[Path]:
        self.shared.mkdir(parents=True, exist_ok=True)
        files = [self.shared / folder.name for folder in data]
        needed = {
            file: folder for file, folder in zip(files, data, strict=True) if not file.exists()
        }
        self._each(_mfcc, needed.values(), needed)
        return files

    def train_ubm(self, frames: list[Path], components: int) -> None:
        """Without the recipe's Gaussian selection: exact, and faster at these sizes."""
        self._run(
            """cat {frames} | subsample-feats --n=5 ark:- ark:{here}/sample
            gmm-global-init-from-feats --num-threads={threads} --num-frames=500000 \
                --min-gaussian-weight=0.0001 --num-gauss={size} --num-gauss-init={half} \
                --num-iters=20 ark:{here}/sample {here}/ubm
            for last in false false false true; do
                gmm-global-acc-stats {here}/ubm ark:{here}/sample {here}/sums
                gmm-global-est --remove-low-count-gaussians=$last --min-gaussian-weight=0.0001 \
                    {here}/ubm {here}/sums {here}/ubm
            done
            rm {here}/sample {here}/sums""",
            frames=frames,
            size=components,
            half=components // 2,
        )

    def posteriors(self, frames: list[Path]) -> list[Path]:
        files = [self.folder / f"{file.name}.post" for file in frames]
        script = "gmm-global-get-post --n=20 --min-post=0.025 {here}/ubm ark:{frames} ark:{out}"
        self._each(lambda one, out: self._run(script, frames=one, out=out), frames, files)
        return files

    def start_extractor(self, dim: int) -> None:
        self._run(
            """gmm-global-to-fgmm {here}/ubm - |
                ivector-extractor-init --ivector-dim={dim} --use-weights=false - \
                    {here}/extractor""",
            dim=dim,
        )

    def update_extractor(self, frames: list[Path], posteriors: list[Path]) -> None:
        self._run(
            """ivector-extractor-acc-stats --num-threads={threads} --compute-auxf=false \
                --update-variances={variances} {here}/extractor \
                ark:<(cat {frames}) ark,o:<(cat {posteriors}) {here}/sums
            ivector-extractor-est --num-threads={threads} {here}/extractor {here}/sums \
                {here}/extractor
            rm {here}/sums""",
            variances=str(self.update_variances).lower(),
            frames=frames,
            posteriors=posteriors,
        )

    def extract(self, frames: list[Path], posteriors: list[Path], out: Path) -> None:
        self._run(
            """ivector-extract --num-threads={threads} --compute-objf-change=false \
                {here}/extractor ark:<(cat {frames}) ark,o:<(cat {posteriors}) ark:{out}""",
            frames=frames,
            posteriors=posteriors,
            out=out,
        )

    def train_back_end(self, data: Sequence[Path], vectors: Path, dim: int) -> None:
        """With the widest LDA that the speakers allow."""
        spoken: dict[str, list[str]] = {}
        lines = [line for folder in data for line in (folder / "utt2spk").read_text().splitlines()]
        for utterance, speaker in map(str.split, lines):
            spoken.setdefault(speaker, []).append(utterance)
        (self.folder / "utt2spk").write_text("".join(f"{line}\n" for line in lines))
        table = "".join(f"{speaker} {' '.join(own)}\n" for speaker, own in spoken.items())
        (self.folder / "spk2utt").write_text(table)
        self._run(
            """ivector-normalize-length ark:{vectors} ark:- |
                ivector-compute-lda --dim={dim} ark:- ark:{here}/utt2spk {here}/lda""",
            vectors=vectors,
            dim=min(dim, len(spoken) - 1),
        )
        self._run(
            "ivector-compute-plda ark:{here}/spk2utt ark:{vectors} {here}/plda",
            vectors=self.project(vectors),
        )

    def project(self, vectors: Path) -> Path:
        self._run(
            """ivector-normalize-length ark:{vectors} ark:- |
                ivector-transform {here}/lda ark:- ark:- |
                ivector-normalize-length ark:- ark:{vectors}.lda""",
            vectors=vectors,
        )
        return vectors.with_name(f"{vectors.name}.lda")

    def score(self, vectors: Path, trials: Sequence[Path], out: Path) -> None:
        """Each file trials_<name> gives a file scores_<name> in `out`."""
        out.mkdir(parents=True, exist_ok=True)

        def one(listed: Path) -> None:
            self._run(
                """cut -d' ' -f1,2 {listed} | ivector-plda-scoring --normalize-length=true \
                    {here}/plda ark:{vectors} ark:{vectors} - {scores}""",
                listed=listed,
                vectors=vectors,
                scores=out / listed.name.replace("trials", "scores", 1),
            )

        self._each(one, trials)
