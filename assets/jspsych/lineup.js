/** A jsPsych plugin for one round of a Choreoscope trial. `round` is an entry of ROUNDS, from rounds.js. */
class LineupPlugin {
  static get info() {
    const { OBJECT, STRING, FLOAT } = jsPsychModule.ParameterType;
    return {
      name: "choreoscope-lineup",
      version: "1.0.0",
      parameters: { round: { type: OBJECT, default: undefined } },
      data: { picks: { type: STRING }, seconds: { type: FLOAT } },
    };
  }

  constructor(jsPsych) {
    this.jsPsych = jsPsych;
  }

  async trial(display, { round }) {
    const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].filter((letter) => round[`video_${letter}`]);
    const task = round.scored ? "most like you, the closest first" : "that you like, for practice";
    display.innerHTML = `<p>Pick the ${round.ranks} ${task}. Click a pick again to take it back.</p>
      <div class="figures" style="grid-template-columns: repeat(${round.grid_columns}, 1fr); visibility: hidden">
      ${letters.map((letter) => `<button><video muted playsinline></video><span>${letter}</span></button>`).join("")}
      </div><button class="next" disabled>Start</button>`;
    const [grid, next] = [display.querySelector(".figures"), display.querySelector(".next")];
    const videos = [...grid.querySelectorAll("video")];
    const once = (element, event) => new Promise((resolve) => element.addEventListener(event, resolve, { once: true }));

    videos.forEach((video, place) => {
      video.onerror = () => (display.textContent = "A video is missing. Please call the researcher.");
      Object.assign(video, { preload: "auto", src: round[`video_${letters[place]}`] });
    });
    await Promise.all(videos.map((video) => once(video, "canplaythrough")));
    next.disabled = false;
    await once(next, "click");
    Object.assign(next, { textContent: "Next", disabled: true });
    grid.style.visibility = "";

    // All start again together, since videos that loop by themselves drift apart.
    let plays = 0;
    const play = () => {
      const isOver = round.plays && plays++ >= round.plays;
      videos.forEach((video) => (isOver ? (video.hidden = true) : ((video.currentTime = 0), video.play())));
    };
    videos[0].onended = play;
    play();

    const [picks, began] = [[], performance.now()];
    [...grid.children].forEach((cell, place) => {
      cell.onclick = () => {
        if (picks.includes(place)) picks.splice(picks.indexOf(place), 1);
        else if (picks.length < round.ranks) picks.push(place);
        [...grid.children].forEach((each, at) => {
          each.ariaPressed = picks.includes(at);
          each.lastChild.textContent = letters[at] + (picks.includes(at) ? `: ${picks.indexOf(at) + 1}` : "");
        });
        next.disabled = picks.length < round.ranks;
      };
    });
    await new Promise((resolve) => {
      next.onclick = resolve;
      if (round.time_limit) this.jsPsych.pluginAPI.setTimeout(resolve, 1000 * round.time_limit);
    });
    return { picks: picks.map((place) => letters[place]).join(" "), seconds: (performance.now() - began) / 1000 };
  }
}
