"""Sphinx's settings. The pages are Markdown, and must also read well in a repository's viewer."""

project = "Tepui"
copyright = "2026 The Tepui authors"

extensions = ["myst_parser"]
myst_heading_anchors = 3
highlight_language = "none"

html_title = "Tepui"
html_theme_options = {
    "description": "A GPU shader compiler and driver stack",
    "page_width": "1200px",
    "body_max_width": "none",
}
