#include "fuzz/triage/report/sections.h"

namespace shrike::fuzz {

Html StyleSheet() {
  // Braces are doubled, since this is a format.
  return Html(R"css(
:root {{ color-scheme: light dark; --page: #f5f6f8; --card: #fff; --well: #f3f4f6; --line: #d9dce2; --text: #1b1f27;
  --quiet: #5b6371; --accent: #2563c9; --good: #17753a; --bad: #c0262d; --unsure: #8a5d00; --added: #d8f5e0;
  --removed: #ffe0e0; }}
@media (prefers-color-scheme: dark) {{
  :root {{ --page: #101318; --card: #191d25; --well: #11141a; --line: #323846; --text: #e2e6ee; --quiet: #9aa3b3;
    --accent: #6ea8ff; --good: #5ad184; --bad: #ff8080; --unsure: #e8b94a; --added: #153822; --removed: #4a1d21; }}
}}
* {{ box-sizing: border-box; }}
body {{ max-width: 66rem; margin: 0 auto; padding: 1rem clamp(.6rem, 3vw, 2rem) 4rem; background: var(--page);
  color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }}
h1 {{ margin: 0 0 1rem; font-size: 1.8rem; line-height: 1.2; }}
h2 {{ margin: 2.2rem 0 .6rem; font-size: 1.25rem; }}
h3 {{ margin: 0 0 .5rem; font-size: 1rem; }}
p {{ margin: .5rem 0; }}
a, .opens {{ color: var(--accent); }}
nav {{ display: flex; flex-wrap: wrap; gap: .2rem 1.3rem; margin-top: 1rem; }}
code, pre {{ font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; }}
pre {{ margin: .3rem 0 .6rem; padding: .6rem .8rem; max-height: 32rem; overflow: auto; overflow-wrap: normal;
  background: var(--well); border: 1px solid var(--line); border-radius: 6px; }}
.command, .wrapped {{ white-space: pre-wrap; overflow-wrap: anywhere; }}
.command {{ user-select: all; border-left: 3px solid var(--accent); }}
ins, del {{ display: block; width: max-content; min-width: 100%; text-decoration: none; background: var(--added); }}
del {{ background: var(--removed); }}
summary {{ cursor: pointer; }}
figure {{ margin: 0; }}
.quiet, .idle, figcaption, th, dt {{ color: var(--quiet); font-weight: normal; }}
figcaption b {{ color: var(--text); }}
.good {{ color: var(--good); }}
.bad {{ color: var(--bad); }}
.unsure {{ color: var(--unsure); }}
.badge {{ padding: 0 .55em; border: 1px solid; border-radius: 1em; font-size: 13px; font-weight: 600; white-space: nowrap; }}
.card, .note, .tiles div {{ margin: .6rem 0; padding: .8rem 1rem; background: var(--card); border: 1px solid var(--line);
  border-radius: 8px; }}
.tiles {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .6rem; }}
.tiles div {{ margin: 0; padding: .6rem .8rem; color: var(--quiet); font-size: 13px; }}
.tiles b {{ display: block; color: var(--text); font-size: 1.35rem; }}

.verdict {{ display: flex; flex-wrap: wrap; align-items: baseline; gap: .1rem .7rem; padding: .2rem 0; }}
.verdict pre {{ flex-basis: 100%; }}
.verdict code, .finding-card > summary code, .finding-card details > summary {{ font-weight: 600; }}
.finding-card details {{ margin-top: .4rem; }}
dl {{ display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem; margin: .5rem 0; }}
dd {{ margin: 0; }}
.pictures {{ display: grid; grid-template-columns: repeat(3, minmax(0, 14rem)); gap: .8rem; margin: .4rem 0; }}
.pictures img {{ display: block; width: 100%; max-height: 20rem; min-height: 1rem; image-rendering: pixelated;
  border: 1px solid var(--line); background: repeating-conic-gradient(#8884 0 25%, #0000 0 50%) 0 0 / 12px 12px; }}

.pair {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)); gap: .6rem 1.5rem; }}
.chart svg {{ display: block; width: 100%; }}
.chart text {{ fill: var(--quiet); font-size: 12px; }}
.chart path {{ stroke: var(--line); }}
.chart polygon {{ fill: var(--accent); opacity: .14; }}
.chart polyline {{ fill: none; stroke: var(--accent); stroke-width: 1.6; stroke-linejoin: round; }}

i {{ display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px; background: var(--accent); }}
i.pass {{ background: #3a9d62; }}
i.inconclusive {{ background: #e0a526; }}
i.unsupported {{ background: #9a77db; }}
i.invalid {{ background: #7b8798; }}
i.finding {{ background: #e0454b; }}
.stack {{ display: flex; height: .9rem; overflow: hidden; border-radius: 4px; }}
.stack i, .bar i {{ display: block; min-width: 2px; height: 100%; margin: 0; border-radius: 0; }}
.legend {{ display: flex; flex-wrap: wrap; gap: 0 1.2rem; }}
.causes {{ width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 14px; }}
.overview {{ width: 100%; border-collapse: collapse; font-size: 14px; }}
.overview :is(td, th):is(:first-child, :last-child) {{ white-space: nowrap; }}
:is(.causes, .overview) :is(td, th) {{ padding: .15rem .8rem .15rem 0; border-top: 1px solid var(--line); text-align: left;
  vertical-align: top; }}
.causes :is(td, th):nth-child(1) {{ width: 4.2rem; text-align: right; }}
.causes :is(td, th):nth-child(2) {{ width: 6.8rem; text-align: right; }}
.causes :is(td, th):nth-child(3) {{ width: 8rem; }}
.causes, .count {{ font-variant-numeric: tabular-nums; }}

.row {{ display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 4fr) 6.5rem; gap: .8rem; align-items: center;
  font-size: 14px; }}
.row:hover {{ background: var(--well); }}
.bar {{ height: .6rem; }}
.count {{ text-align: right; }}
.idle .bar {{ visibility: hidden; }}
.opens {{ white-space: nowrap; }}
.opens::after {{ content: " \25B8"; }}
[open] > summary .opens::after {{ content: " \25BE"; }}
.rules {{ max-height: 30rem; margin: .2rem 0 .5rem; padding-left: .8rem; overflow: auto; border-left: 2px solid var(--line); }}
.rules .row {{ grid-template-columns: minmax(0, 7fr) minmax(0, 2fr) 6.5rem; }}

@media (max-width: 36rem) {{
  .row, .rules .row {{ grid-template-columns: minmax(0, 1fr) max-content; }}
  .bar, .causes :is(td, th):nth-child(2) {{ display: none; }}
  .causes :is(td, th):nth-child(3) {{ width: 7.4rem; }}
  dl {{ display: block; }}
}}
)css");
}

}  // namespace shrike::fuzz
