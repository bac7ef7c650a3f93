"""Model folders and other outputs: whole or absent, resumable, and safe beside a person's own files."""

from ulimi.store.files import atomic_write, check_export, fingerprint
from ulimi.store.job import Job, build
from ulimi.store.manifest import CARD_FILE, FORMAT, LOG_FILE, MANIFEST_FILE, Manifest, read_manifest

__all__ = [
    "CARD_FILE",
    "FORMAT",
    "LOG_FILE",
    "MANIFEST_FILE",
    "Job",
    "Manifest",
    "atomic_write",
    "build",
    "check_export",
    "fingerprint",
    "read_manifest",
]
