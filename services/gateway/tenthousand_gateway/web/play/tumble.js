// The animation of a thrown die. The face that it lands on is already known.

/** @typedef {{x: number, y: number, power: number}} Fling A direction of length 1, and a power from 0 to 1. */

/** @type {Fling} */
export const FROM_ME = { x: 0, y: -1, power: 0.45 };
/** @type {Fling} */
export const FROM_ACROSS = { x: 0, y: 1, power: 0.35 };

/**
 * Keyframes at each bounce and peak: the share of the time gone, of the distance left, and the
 * height.
 */
const BOUNCES = [
  [0, 1, 0.5],
  [0.32, 0.3, 0],
  [0.5, 0.13, 0.2],
  [0.68, 0.03, 0],
  [0.82, 0.005, 0.06],
  [1, 0, 0],
];

/** @param {HTMLElement} body @param {HTMLElement} cube @param {Fling} fling @param {number} ms */
export function tumble(body, cube, { x, y, power }, ms) {
  const angle = Math.atan2(y, x) + (Math.random() - 0.5) * 0.9;
  const [across, down] = [Math.cos(angle), Math.sin(angle)];
  const reach = 140 + 200 * power;
  const duration = ms * (0.8 + Math.random() * 0.2);
  const path = BOUNCES.map(([offset, left, height]) => ({
    offset,
    translate: `${-across * reach * left}% ${-down * reach * left}%`,
    scale: 1 + height * (0.5 + power),
    easing: height ? "ease-in" : "ease-out",
  }));
  body.classList.add("tumbling");
  body.animate(path, { duration }).onfinish = () => body.classList.remove("tumbling");
  // A rolling die turns about the axis that lies across its path.
  const axis = `${-down} ${across} ${Math.random() - 0.5}`;
  const degrees = 450 + 700 * power + 180 * Math.random();
  cube.animate([{ rotate: `${axis} ${-degrees}deg` }, { rotate: `${axis} 0deg` }], {
    duration,
    easing: "cubic-bezier(0.2, 0.55, 0.35, 1)",
  });
}
