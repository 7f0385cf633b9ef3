"""The results as JSON and as Markdown. A ratio is the peer's figure over Orogen's."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

from match import Entry, Match
from scene import Scene

LEGEND = (
    "Pairs are peer / Orogen, and bold marks where the peer wins."
    " A ratio above 1 means that Orogen is faster."
)


def as_json(scene: Scene, matches: list[Match], settings: dict[str, object]) -> dict[str, Any]:
    def entry(of: Entry) -> dict[str, Any]:
        return {
            "name": of.contender.name,
            "error_px": {name: asdict(error) for name, error in of.errors_px.items()},
            "peak_memory_mib": of.peak_memory_mib,
            "rounds": [asdict(run) for run in of.runs],
        }

    return settings | {
        "cores": os.cpu_count(),
        "samples": scene.dem.samples,
        "spacing_m": scene.dem.spacing_m,
        "size_px": scene.size_px,
        "cameras": [asdict(camera) for camera in scene.cameras],
        "matches": [
            {
                "peer": entry(match.peer),
                "orogen": entry(match.ours) | {"max_error_px": match.max_error_px},
                "frame_ratios": {name: _frame_ratios(match, name) for name in match.max_error_px},
                "first_frame_ratios": _first_frame_ratios(match),
            }
            for match in matches
        ],
    }


def as_markdown(matches: list[Match]) -> str:
    frames = _table(
        "Peer | Camera | Frame, ms | Ratio (range) | Triangles, thousands | Worst error, px"
        " | p99 error, px | `--max-error`",
        [_frame_row(match, camera) for match in matches for camera in match.max_error_px],
    )
    starts = _table(
        "Peer | First complete frame, s | Ratio (range) | Peak memory, MiB",
        [_start_row(match) for match in matches],
    )
    runs = [entry.runs[0] for match in matches for entry in (match.peer, match.ours)]
    drivers = "\n".join(sorted({f"- {run.version} on {run.renderer}" for run in runs}))
    return "\n\n".join([LEGEND, frames, starts, drivers]) + "\n"


def _frame_row(match: Match, camera: str) -> list[str]:
    both = (match.peer, match.ours)
    return [
        match.peer.contender.name,
        camera,
        _pair([median(_frames_ms(entry, camera)) for entry in both], ".1f"),
        _spread(_frame_ratios(match, camera)),
        _pair([entry.runs[-1].views[camera].triangles / 1000 for entry in both], ",.0f"),
        _pair([entry.errors_px[camera].worst for entry in both], ".2f"),
        _pair([entry.errors_px[camera].p99 for entry in both], ".2f"),
        f"{match.max_error_px[camera]:g}",
    ]


def _start_row(match: Match) -> list[str]:
    both = (match.peer, match.ours)
    return [
        match.peer.contender.name,
        _pair([median(run.first_frame_s for run in entry.runs) for entry in both], ".2f"),
        _spread(_first_frame_ratios(match)),
        _pair([entry.peak_memory_mib for entry in both], ",.0f"),
    ]


def _frames_ms(entry: Entry, camera: str) -> list[float]:
    """Each round's median."""
    return [median(run.views[camera].frame_ms) for run in entry.runs]


def _frame_ratios(match: Match, camera: str) -> list[float]:
    rounds = zip(_frames_ms(match.peer, camera), _frames_ms(match.ours, camera), strict=True)
    return [theirs / ours for theirs, ours in rounds]


def _first_frame_ratios(match: Match) -> list[float]:
    rounds = zip(match.peer.runs, match.ours.runs, strict=True)
    return [theirs.first_frame_s / ours.first_frame_s for theirs, ours in rounds]


def _pair(values: Sequence[float], style: str) -> str:
    theirs, ours = (format(value, style) for value in values)
    peer_wins = values[0] < values[1] and theirs != ours
    return f"**{theirs}** / {ours}" if peer_wins else f"{theirs} / {ours}"


def _spread(ratios: list[float]) -> str:
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def _table(heading: str, rows: list[list[str]]) -> str:
    lines = [heading, " | ".join(["---"] * len(rows[0])), *(" | ".join(row) for row in rows)]
    return "\n".join(f"| {line} |" for line in lines)
