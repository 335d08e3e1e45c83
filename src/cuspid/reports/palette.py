"""The colours of every page, PDF and plot. In a stylesheet, each is `var(--name)`.

A colour that marks a state has a tint to stand on, and a contrast with it of at least 4.5 to 1.
"""

PALETTE = {
    "ink": "#16262e",
    "muted": "#566770",
    "faint": "#a9b4b9",
    "line": "#dde2e1",
    "paper": "#ffffff",
    "wash": "#f5f4ef",
    "brand": "#0d5560",
    "brand-tint": "#e4f0f1",
    "good": "#1c6e56",
    "good-tint": "#e2f2ea",
    "warn": "#8f5400",
    "warn-tint": "#fdefd0",
    "bad": "#ab2233",
    "bad-tint": "#fce7e7",
    "unsure": "#584d9c",
    "unsure-tint": "#edebf8",
    # Bright enough to show on a photo of a mouth.
    "good-bright": "#5fe3c0",
    "warn-bright": "#ffc233",
    "bad-bright": "#ff4766",
    "unsure-bright": "#b9b0ff",
}

# For the lines and bars of a plot: apart in lightness as well as in hue.
SERIES = ("#0d5560", "#e09a1b", "#ab2233", "#58a9c4", "#584d9c", "#7f9a48", "#566770")
