"""Pictures of graphs: SVG, and pages of them."""
