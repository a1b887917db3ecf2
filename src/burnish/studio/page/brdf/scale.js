// How a BRDF's value becomes a distance, the same for both models and for the lobe and the polar plot.

const KNEE = 0.05; // the logarithmic scale is linear under this, so that 0 stays at the centre

/** The first of 1, 2, 5, 10, 20… or their tenths that is at least `value`. */
export function ceiling(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return Number((([1, 2, 5].find((step) => step * decade >= value) ?? 10) * decade).toPrecision(1));
}

/** `radius` is 1 at the top of the scale, and `ticks` are values to mark. A value that is not finite arrives as null. */
export function scaleFor(kind, lobes) {
  const top = ceiling(
    Math.max(
      0.01,
      ...lobes.flatMap((lobe) => [...lobe.values.flat(), ...(lobe.far?.values.flat() ?? []), ...lobe.slice.values]),
    ),
  );
  const measure = kind === "log" ? (value) => Math.log1p(value / KNEE) : (value) => value;
  const ticks =
    kind === "log"
      ? [top, top / 10, top / 100, top / 1000].filter((tick, index) => !index || tick >= KNEE)
      : [top, top / 2];
  return { radius: (value) => measure(Math.max(value ?? 0, 0)) / measure(top), ticks };
}
