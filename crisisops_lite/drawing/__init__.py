"""The palette, and the HTML and SVG parts that boards and panels share."""
