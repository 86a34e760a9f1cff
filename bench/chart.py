"""Draws the peers' CPU ratios as an SVG bar chart."""

WIDTH, LEFT, LONGEST_BAR, ROW = 560, 150, 350, 20


def draw(ratios: dict[str, dict[str, float]]) -> str:
    """`ratios` holds, for each load, each server's CPU time over gridcade's."""
    scale = LONGEST_BAR / max(ratio for servers in ratios.values() for ratio in servers.values())
    parts = [
        '<text x="12" y="22" font-weight="bold">CPU for the same play, with gridcade as 1 (shorter is better)</text>'
    ]
    y = 28
    for load, servers in ratios.items():
        y += ROW // 2
        parts.append(f'<text x="12" y="{y + 13}" font-weight="bold">{load}</text>')
        for name, ratio in servers.items():
            length, colour = round(ratio * scale), "#1a7f5a" if name == "gridcade" else "#9aa4ae"
            parts += [
                f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{name}</text>',
                f'<rect x="{LEFT}" y="{y + 1}" width="{length}" height="{ROW - 4}" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6}" y="{y + 13}">{ratio:.2f}</text>',
            ]
            y += ROW
    size = f'width="{WIDTH}" height="{y + 12}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([head, f'<rect {size} rx="6" fill="#fff"/>', *parts, "</svg>\n"])
