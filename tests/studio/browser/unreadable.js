// Lists each text that is cut short, lies outside the window, or is too faint on the worst colour behind it.
() => {
  const colours = (text) =>
    (text.match(/rgba?\([^)]*\)/g) ?? []).map((each) => [...each.match(/[\d.]+/g).map(Number), 1]);
  const over = (top, below, alpha = top[3]) => [0, 1, 2].map((i) => top[i] * alpha + below[i] * (1 - alpha));
  const linear = (byte) => (byte < 11 ? byte / 3295 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  function behind(element) {
    if (!element) return [[0, 0, 0]];
    const style = getComputedStyle(element);
    const plain = behind(element.parentElement).map((below) =>
      over(colours(style.backgroundColor)[0] ?? [0, 0, 0, 0], below),
    );
    return [...plain, ...colours(style.backgroundImage).map((stop) => over(stop, plain[0]))];
  }
  const opacity = (element) => (element ? getComputedStyle(element).opacity * opacity(element.parentElement) : 1);
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.data?.trim()) || element.matches("[type=text], select");
  return [...document.body.querySelectorAll("*")]
    .filter((each) => hasText(each) && each.checkVisibility({ visibilityProperty: true }))
    .flatMap((each) => {
      const [ink] = colours(getComputedStyle(each)[each.matches("text") ? "fill" : "color"]);
      const ratios = behind(each).map((below) => luminance(over(ink, below, opacity(each))) / luminance(below));
      const isOnSheet = each.closest(".sheet");
      return [
        Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))) < 4.5 && "faint",
        !isOnSheet &&
          each.matches("span, button") &&
          each.scrollWidth > each.clientWidth + 1 &&
          each.clientWidth &&
          "cut short",
        !isOnSheet && each.getBoundingClientRect().right > innerWidth + 1 && "outside",
      ]
        .filter(Boolean)
        .map((fault) => `${fault}: ${each.textContent || each.ariaLabel}`);
    });
};
