// Brings each figure's sliders to life. Its frames are gzipped JSON: see Film.packed.
document.querySelectorAll("[data-film]").forEach(async (holder) => {
  const bytes = Uint8Array.from(atob(holder.dataset.film), (c) => c.charCodeAt(0));
  delete holder.dataset.film; // the next figure's copy of this script must pass it by
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { texts, attributes, frames, pool } = await new Response(json).json();
  const widget = holder.closest(".pvf-widget");
  const figure = widget ?? holder;

  // Writes only what differs, so that it does not set off the observer below for ever.
  function draw(positions) {
    const number = positions.reduce((sum, at, i) => sum * texts[i].length + at, 0);
    const parts = frames[number].map((place) => pool[place]);
    attributes.forEach((name, i) => {
      const element = figure.querySelector(`[data-moving="${i}"]`);
      if (element.getAttribute(name) !== parts[i]) element.setAttribute(name, parts[i]);
    });
    const readout = figure.querySelector(".pvf-readout");
    if (readout.textContent !== parts.at(-1)) readout.textContent = parts.at(-1);
  }

  // In Jupyter, follow the widget's sliders without waiting for the kernel. Its own
  // pictures come later, and one that is out of date is put right before it is seen.
  if (widget) {
    const follow = () => {
      const handles = [...widget.querySelectorAll("[role=slider][aria-valuenow]")];
      const ready = [".pvf-figure", ".pvf-readout"].every((s) => widget.querySelector(s));
      const at = (handle) => Math.round(handle.getAttribute("aria-valuenow")) || 0;
      if (ready && handles.length === texts.length) draw(handles.map(at));
    };
    const changes = { subtree: true, childList: true, attributeFilter: ["aria-valuenow"] };
    new MutationObserver(follow).observe(widget, changes);
    return;
  }

  const sliders = [...figure.querySelectorAll("input")];

  function update() {
    sliders.forEach((slider, i) => {
      const text = texts[i][slider.valueAsNumber];
      slider.setAttribute("aria-valuetext", text);
      slider.nextElementSibling.textContent = text;
    });
    draw(sliders.map((slider) => slider.valueAsNumber));
  }

  sliders.forEach((slider, i) => {
    // Room for the longest value, so that the track stays still under the finger.
    const longest = Math.max(...texts[i].map((text) => text.length));
    slider.nextElementSibling.style.width = `min(${longest + 1}ch, 30vw)`;
    slider.addEventListener("input", update);
    slider.disabled = false;
  });
  update();
});
