"""The fonts and colours of pictures and pages."""

from robertnlp_allennlp.drawing.diagram import ArcKind

# Linux, Windows and macOS in turn, each with its fonts for Tamil and Arabic. Left to itself,
# Chromium may take the Grantha font for Tamil, which has only some of its letters, and draw boxes.
FONTS = (
    "'Noto Sans', 'Noto Sans Tamil', 'Noto Sans Arabic', 'Segoe UI', 'Nirmala UI', "
    "Helvetica, Arial, 'Tamil Sangam MN', sans-serif"
)
COLOURS: dict[ArcKind, str] = {
    "basic": "#444c56",
    "enhanced": "#0b5fd0",
    "wrong": "#cf222e",
    "missing": "#11772d",
}
INK, FAINT = "#1f2328", "#656d76"
DOUBT = "#b34700"  # of a low probability
MARKER = "#ffe066"  # behind what a pattern matches
