"""How the class's pages look. They are laid out for a phone first, and use no script and no font of their own."""

INK, FAINT, RULE = "#1c2330", "#566074", "#dfe3ea"
BLUE, AMBER, GREEN = "#2560b8", "#b45309", "#1d6b45"

STYLE = f"""
* {{ box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }}
body {{ font: 16px/1.45 system-ui, sans-serif; color: {INK}; background: #f4f2ee; margin: 0; overflow-wrap: anywhere }}
main {{ max-width: 38rem; margin: 0 auto; padding: 1.4rem .75rem 2rem }} main.wide {{ max-width: 66rem }}
h1, h2, h3, p, figure, ul {{ margin: 0 }} h1 {{ font-size: 1.9rem; line-height: 1.15 }} a {{ color: inherit }}
h2 {{ font-size: 1.35rem; line-height: 1.2 }} ul {{ padding-left: 1.1rem }} h2, h3 {{ break-after: avoid }}
h3 {{ font-size: .82rem; letter-spacing: .06em; text-transform: uppercase; color: {FAINT}; margin: 1.6rem 0 .55rem }}
small, .faint {{ color: {FAINT}; font-size: .88rem; font-weight: 400 }}
.sentence::first-letter {{ text-transform: uppercase }}
main > header, footer {{ padding: 0 .3rem }} footer {{ margin-top: 1.2rem }}
section {{ background: #fff; border-radius: 14px; padding: 1.1rem 1rem; margin-top: 1rem; box-shadow: 0 1px 3px #0002 }}
section > header {{ display: flex; gap: 1rem; align-items: center; justify-content: space-between }}
.badge {{ flex: none; max-width: 55%; text-align: center; padding: .45rem .9rem; border-radius: 12px;
  background: #eef1f6 }}
.badge b {{ display: block; font-size: 1.3rem; line-height: 1.2 }}
.badge b.short {{ font-size: 2rem; line-height: 1.1 }}
.badge small {{ display: block; font-size: .75rem }} .badge.passed {{ background: #e2edfc; color: {BLUE} }}
.well, .said, .warning {{ border-radius: 10px; padding: .75rem .9rem; margin-top: 1rem; break-inside: avoid }}
.well {{ background: #e8f5ed }} .well h3 {{ color: {GREEN} }} .said {{ background: #fdf5e1; white-space: pre-line }}
.warning {{ background: #f1f2f5 }} .well h3, .said h3 {{ margin: 0 0 .25rem }}
.praise {{ font-size: 1.12rem; font-weight: 600; margin-bottom: .25rem }}
video {{ display: block; width: 100%; max-height: 82vh; background: #171b24; border-radius: 10px }}
.points {{ display: grid; gap: 1.1rem }}
.wide .points {{ grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)) }}
figure {{ break-inside: avoid; display: flex; flex-direction: column; gap: .45rem }}
figure img {{ display: block; width: 100%; border-radius: 10px }}
figcaption {{ display: flex; gap: .6rem }} figcaption b {{ display: block; font-size: 1.1rem; line-height: 1.3 }}
.number {{ flex: none; width: 1.5rem; height: 1.5rem; border-radius: 50%; background: {INK}; color: #fff;
  font-size: .85rem; font-weight: 600; line-height: 1.5rem; text-align: center }}
.key {{ margin-top: .7rem }} svg {{ display: block; width: 100%; max-width: 28rem; break-inside: avoid }}
.bars {{ display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .35rem .7rem; align-items: center }}
.bar {{ height: .6rem; border-radius: .3rem; background: #eceef2; overflow: hidden }}
.bar div {{ height: 100%; background: #e9a23b }} .bar .passed {{ background: #5b93e3 }}
.save {{ font-size: .7rem }}
.columns {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 0 1.1rem }}
.scroll {{ overflow-x: auto }} table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }}
th, td {{ padding: .28rem .5rem; text-align: center; border-bottom: 1px solid {RULE}; overflow-wrap: normal }}
th {{ font-size: .82rem; color: {FAINT} }} tr > :first-child, tr > :last-child {{ text-align: left }}
td:first-child {{ padding-left: 0 }} th:first-child {{ padding-left: 0 }}
td a {{ text-decoration: none; font-weight: 600 }}
td:has(.mark) {{ padding: 1px }} .mark {{ padding: .25rem .5rem; border-radius: 5px }} td small {{ display: block }}
tr {{ break-inside: avoid }} .small-print {{ margin-top: 1.2rem }} details {{ margin-top: 1rem }}
.badges {{ display: flex; gap: .5rem }} .badges .badge {{ flex: 1; padding-inline: .3rem }}
.member {{ color: {INK} }} .who {{ display: flex; gap: .4rem; align-items: center; font-size: .92rem }}
.lanes {{ display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .2rem .6rem; align-items: center;
  margin: .5rem 0 1.3rem }} .lanes img {{ width: 100%; height: 1.4rem; border-radius: 4px }}
.ticks {{ display: flex; justify-content: space-between }} .key + figure {{ margin-top: .5rem }}
.dancer {{ display: grid; grid-template-columns: auto 1fr auto; gap: .6rem; padding: .55rem 0; break-inside: avoid }}
.dancer + .dancer {{ border-top: 1px solid {RULE} }}
summary {{ cursor: pointer; color: {FAINT} }}
@media (max-width: 40rem) {{ tr > :last-child {{ display: none }}
th, td {{ padding-inline: .25rem; font-size: .88rem }} }}
@media print {{ html {{ font-size: 11px }} body {{ font-size: 1rem; background: none }}
  .video, .save {{ display: none }}
  section {{ box-shadow: none; padding: 0 }} section + section {{ break-before: page }}
  .points {{ grid-template-columns: repeat(3, 1fr) }} main {{ max-width: none }} }}
"""
