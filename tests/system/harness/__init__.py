"""Starts rungs, and the real programs around it, on loopback."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("RUNGS_BINARY", ROOT / "target/release/rungs")).resolve()
DATA = Path(os.environ.get("RUNGS_DATA", ROOT.parent / "shared/data")).resolve()
NOTICES = [*ROOT.glob("LICENSE-*"), *ROOT.glob("crates/**/NOTICE")]
