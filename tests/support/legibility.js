// Lists what a reader cannot read or reach on the page, at its present size. See legibility.py.
() => {
  const NAME = ".player-name";
  // These appear for a moment on top of the screen, so they may cover it.
  const OVERLAYS = ".moments, .message, .reconnecting";
  const CONTROLS = "a, button, input, select, textarea, summary";
  const TOLERANCE_PX = 1.5;
  const MIN_TEXT_REM = 0.68;
  const MIN_NAME_EM = 2.5;
  const MIN_BROKEN_WORD_EM = 5;
  const MAX_PINNED_SHARE = 0.4;
  const SELECT_ARROW_PX = 20;

  const root = document.documentElement;
  const scope = [...document.querySelectorAll(":modal")].at(-1) ?? document.body;
  const screen = new DOMRect(0, 0, root.clientWidth, root.clientHeight);
  const found = new Set();

  const styles = new Map();
  const style = (element) => {
    if (!styles.has(element)) styles.set(element, getComputedStyle(element));
    return styles.get(element);
  };
  const fontSize = (element) => parseFloat(style(element).fontSize);
  const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
  const isPinned = (element) => ["fixed", "sticky"].includes(style(element).position);
  const hasBackground = (element) =>
    style(element).backgroundImage !== "none" || !style(element).backgroundColor.endsWith(", 0)");

  /** The element and its ancestors, up to the first that is fixed to the window. */
  function lineage(element) {
    if (element === document.body || element === root) return [];
    if (style(element).position === "fixed") return [element];
    return [element, ...lineage(element.parentElement)];
  }

  function isShown(element) {
    const forScreenReaders = (each) => style(each).clipPath === "inset(50%)";
    return (
      element.checkVisibility({ visibilityProperty: true }) &&
      !lineage(element).some(forScreenReaders)
    );
  }

  function describe(node) {
    const element = node instanceof Text ? node.parentElement : node;
    const owner = element.closest("[class]:not([class=''])");
    const words = node.textContent.trim() || element.ariaLabel || element.placeholder || "";
    const place = `${owner ? `.${owner.classList[0]} ` : ""}${element.localName}`;
    return `"${words.slice(0, 30)}" (${place})`;
  }

  function report(fault, ...nodes) {
    found.add(`${fault}: ${nodes.map(describe).join(" and ")}`);
  }

  /** A box for each line of the text, without the blank space above and below the letters. */
  function linesOf(text, start = text.data.search(/\S/), end = text.data.trimEnd().length) {
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, end);
    return [...range.getClientRects()]
      .filter((box) => box.width > 0)
      .map((box) => new DOMRect(box.x, box.y + box.height * 0.2, box.width, box.height * 0.6));
  }

  const fitsAcross = (box, frame) =>
    box.left >= frame.left - TOLERANCE_PX && box.right <= frame.right + TOLERANCE_PX;
  const fitsDown = (box, frame) =>
    box.top >= frame.top - TOLERANCE_PX && box.bottom <= frame.bottom + TOLERANCE_PX;

  function intersection(a, b) {
    const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
    const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
    return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
  }

  /** The lines of a text, less the end of a name that is shortened. */
  function shownLinesOf(text) {
    const name = text.parentElement.closest(NAME);
    if (!name || style(name).textOverflow !== "ellipsis") return linesOf(text);
    if (style(name).display === "inline") return linesOf(text);
    return linesOf(text).map((line) => intersection(line, name.getBoundingClientRect()));
  }

  /** Whether part of the box is outside what scrolling down can show. */
  function isClipped(box, ancestors) {
    for (const ancestor of ancestors) {
      const { overflowX, overflowY, display } = style(ancestor);
      if (display === "inline" || display === "contents") continue;
      const frame = ancestor.getBoundingClientRect();
      if (overflowX !== "visible" && !fitsAcross(box, frame)) return true;
      if (scrolls(overflowY)) box = new DOMRect(box.x, frame.y, box.width, frame.height);
      else if (overflowY !== "visible" && !fitsDown(box, frame)) return true;
    }
    const fixed = ancestors.some((each) => style(each).position === "fixed");
    const page = new DOMRect(0, -scrollY, screen.width, root.scrollHeight);
    return !fitsAcross(box, screen) || !fitsDown(box, fixed ? screen : page);
  }

  /** Whether a line runs out of the nearest box that has a background or a border. */
  function spills(lines, ancestors) {
    const isDrawn = (each) => hasBackground(each) || parseFloat(style(each).borderLeftWidth) > 0;
    const box = ancestors.find((each) => isDrawn(each) || scrolls(style(each).overflowY));
    if (!box || scrolls(style(box).overflowY)) return false;
    const frame = box.getBoundingClientRect();
    return !lines.every((line) => fitsAcross(line, frame) && fitsDown(line, frame));
  }

  /** A word may be broken only if it is too long for a line of a fair width. */
  function hasBrokenWord(text) {
    return [...text.data.matchAll(/[^\s-]+/g)].some(({ 0: word, index }) => {
      const pieces = linesOf(text, index, index + word.length);
      const widest = Math.max(...pieces.map((piece) => piece.width));
      const broken = pieces.some((piece) => piece.top >= pieces[0].bottom);
      return broken && widest < MIN_BROKEN_WORD_EM * fontSize(text.parentElement);
    });
  }

  function checkName(text, name) {
    if (name.scrollWidth <= name.clientWidth) return;
    const frame = name.getBoundingClientRect();
    const first = text.data.search(/\p{L}/u);
    const start = first < 0 ? [] : linesOf(text, first, first + 1);
    if (frame.width < MIN_NAME_EM * fontSize(name)) report("too little of a name", text);
    else if (!start.every((box) => fitsAcross(box, frame))) report("name cut at its start", text);
  }

  function checkText(text) {
    const element = text.parentElement;
    const [lines, ancestors] = [shownLinesOf(text), lineage(element)];
    const size = fontSize(element) * (element.getScreenCTM?.().a ?? 1);
    if (size < MIN_TEXT_REM * fontSize(root)) report("too small for the text setting", text);
    if (lines.some((line) => isClipped(line, ancestors))) report("clipped", text);
    else if (spills(lines, ancestors)) report("spills out of its box", text);
    if (lines.length > 1 && hasBrokenWord(text)) report("broken word", text);
    if (element.closest(NAME)) checkName(text, element.closest(NAME));
  }

  /** A field draws its own text, so the text is measured on a canvas. */
  function checkField(field) {
    const isSelect = field instanceof HTMLSelectElement;
    const words = isSelect ? field.selectedOptions[0]?.text : !field.value && field.placeholder;
    const { fontWeight, fontFamily, paddingLeft, paddingRight } = style(field);
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.font = `${fontWeight} ${fontSize(field)}px ${fontFamily}`;
    const taken = parseFloat(paddingLeft) + parseFloat(paddingRight) + isSelect * SELECT_ARROW_PX;
    if (words && pen.measureText(words).width > field.clientWidth - taken) report("clipped", field);
  }

  /** Texts in different layers slide over each other as the page scrolls. */
  function checkOverlaps(texts) {
    const isLayer = (each) =>
      isPinned(each) || scrolls(style(each).overflowY) || each.matches(OVERLAYS);
    const lines = texts.flatMap((text) => {
      const layer = lineage(text.parentElement).find(isLayer);
      return shownLinesOf(text).map((box) => ({ text, layer, box }));
    });
    for (const [at, one] of lines.entries()) {
      for (const other of lines.slice(at + 1)) {
        if (one.text === other.text || one.layer !== other.layer) continue;
        if (one.box.bottom <= other.box.top || other.box.bottom <= one.box.top) continue;
        const { width, height } = intersection(one.box, other.box);
        if (Math.min(width, height) > TOLERANCE_PX) report("overlap", one.text, other.text);
      }
    }
  }

  /** Whether scrolling can bring the box to a place where `isClear` holds at points across it. */
  function canScrollTo(element, getBox, across, isClear) {
    const scrollers = [...lineage(element).filter((each) => scrolls(style(each).overflowY)), root];
    const counts = (each) => element.closest(OVERLAYS) || !each.closest(OVERLAYS);
    const isClearNow = () => {
      const { x, y, width, height } = getBox();
      const stackAt = (share) => document.elementsFromPoint(x + width * share, y + height / 2);
      return across.every((share) => isClear(stackAt(share).filter(counts)));
    };
    const isClearAt = (share) => {
      for (const scroller of scrollers) {
        if (scroller === root && /hidden|clip/.test(style(document.body).overflowY)) continue;
        const frame = scroller === root ? screen : scroller.getBoundingClientRect();
        const top = getBox().y + getBox().height / 2 - (frame.y + frame.height * share);
        scroller.scrollBy({ top, behavior: "instant" });
      }
      return isClearNow();
    };
    return isClearNow() || [0.3, 0.7].some(isClearAt);
  }

  function checkCovering(text) {
    const element = text.parentElement;
    const hides = (each) =>
      style(each).opacity !== "0" && (hasBackground(each) || each.matches("img, svg, canvas"));
    const isClear = (stack) => {
      const depth = stack.findIndex((each) => each.contains(element));
      return depth >= 0 && !stack.slice(0, depth).some(hides);
    };
    const isReadable = (_, at) =>
      canScrollTo(element, () => shownLinesOf(text)[at], [0.05, 0.5, 0.95], isClear);
    if (!shownLinesOf(text).every(isReadable)) report("covered", text);
  }

  function checkControl(control) {
    const getBox = () => control.getClientRects()[0];
    const isHit = ([top]) => control.contains(top) || top?.closest("label")?.control === control;
    const clipped = isClipped(getBox(), lineage(control.parentElement));
    if (clipped || !canScrollTo(control, getBox, [0.5], isHit)) report("out of reach", control);
  }

  const elements = [scope, ...scope.querySelectorAll("*")].filter(isShown);
  const texts = elements
    .flatMap((element) => [...element.childNodes])
    .filter((node) => node instanceof Text && node.data.trim() && linesOf(node).length)
    .filter((text) => !text.parentElement.matches("details:not([open])"));
  const controls = elements.filter((each) => each.matches(CONTROLS) && !each.closest("[inert]"));
  const scrolled = [root, ...elements].map((element) => [element, element.scrollTop]);

  if (root.scrollWidth > screen.width) found.add("the page scrolls sideways");
  for (const element of elements) {
    const tooWide = scrolls(style(element).overflowX) && element.scrollWidth > element.clientWidth;
    if (tooWide) report("scrolls sideways", element);
    const pinned = isPinned(element) && element !== scope && !element.matches(OVERLAYS);
    const tooTall = pinned && element.offsetHeight > MAX_PINNED_SHARE * screen.height;
    if (tooTall) report("pinned over too much of the screen", element);
    if (element.matches("input, select")) checkField(element);
  }
  texts.forEach(checkText);
  checkOverlaps(texts);
  // Overlays let taps through, so a hit test would not find their own text.
  const hittable = new CSSStyleSheet();
  hittable.replaceSync(`${OVERLAYS} { pointer-events: auto !important }`);
  document.adoptedStyleSheets.push(hittable);
  texts.forEach(checkCovering);
  document.adoptedStyleSheets.pop();
  controls.forEach(checkControl);
  for (const [element, top] of scrolled) if (element.scrollTop !== top) element.scrollTop = top;
  return [...found];
};
