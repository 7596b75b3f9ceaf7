// Reads the form and shows the result. Users' text is only ever set as text.

const byId = (id) => document.getElementById(id);
const model = await unpack(JSON.parse(byId("model").textContent));
const { columns, labels, target, positive, threshold } = model;
const predictor = new Predictor(model);
const controls = columns.map((_, position) => byId(`input-${position}`));
const isRegression = labels.length === 0;
const NOTABLE = 0.02; // a blank is mentioned if it can move a probability, or a value in proportion, by this
const LISTED = 5;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", text); // its direction cannot reorder what is around it
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

function percent(probability) {
  if (probability < 0.001) return "<0.1%";
  return probability > 0.999 ? ">99.9%" : `${(100 * probability).toFixed(1)}%`;
}

const shown = (value) => (isRegression ? String(Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(4)) : percent(value));

// Returns the cell's number, or a sentence that says why there is none.
function readCell(control) {
  const text = control.value.normalize("NFKC").trim().replace("\u2212", "-");
  if (text === "") return NaN;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return `Type ${text.replace(",", "")} or ${text.replace(",", ".")}`;
  const plain = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text);
  const number = plain ? Number(text.replace(",", ".")) : NaN;
  return Number.isFinite(number) ? number : "Type a number, or leave it blank";
}

function decide(prediction) {
  if (threshold === null) return prediction.indexOf(Math.max(...prediction));
  return prediction[positive] >= threshold ? positive : 1 - positive;
}

// What a blank could have been: each level, or values across the training range.
function candidates({ levels, low, high, typical }) {
  if (levels) return [...levels.keys()];
  return [low, (low + typical) / 2, typical, (typical + high) / 2, high];
}

function movingBlanks(numbers, sums, prediction, headline) {
  const notable = isRegression ? NOTABLE * Math.abs(prediction[0]) : NOTABLE;
  const blanks = [...numbers.keys()].filter((position) => Number.isNaN(numbers[position])).map((position) => {
    const outcomes = [prediction, ...predictor.alternatives(sums, position, candidates(columns[position]))];
    const values = outcomes.map((outcome) => outcome[headline]);
    const flips = outcomes.some((outcome) => decide(outcome) !== decide(prediction));
    return { position, flips, low: Math.min(...values), high: Math.max(...values) };
  });
  return blanks
    .filter(({ flips, low, high }) => flips || high - low > notable)
    .sort((a, b) => b.flips - a.flips || b.high - b.low - (a.high - a.low));
}

function flag(position, kind = "", text = "") {
  const field = controls[position].parentElement;
  field.className = `field ${kind}`;
  field.querySelector(".flag").textContent = text;
  controls[position].setAttribute("aria-invalid", kind === "invalid");
}

function showList(id, items) {
  const lines = items.slice(0, LISTED).map((parts) => element("li", ...parts));
  if (items.length > LISTED) lines.push(element("li", `and ${items.length - LISTED} more, marked in the form`));
  byId(id).hidden = items.length === 0;
  byId(id).querySelector("ul").replaceChildren(...lines);
}

function showNoResult(reason) {
  byId("caption").textContent = reason;
  for (const id of ["value", "decision", "cautions", "filled"]) byId(id).replaceChildren();
  for (const id of ["scale", "classes", "outside", "blanks"]) byId(id).hidden = true;
  delete byId("value").dataset.prediction;
}

function showResult(prediction, headline) {
  byId("value").textContent = shown(prediction[headline]);
  byId("value").dataset.prediction = JSON.stringify(prediction);
  if (isRegression) return byId("caption").replaceChildren("Predicted ", isolated(target || "value"));
  const decided = decide(prediction), decision = element("strong", isolated(labels[decided]));
  const isCode = target && /^(\P{L}*|yes|no|true|false|.)$/iu.test(labels[headline]); // says nothing alone
  const event = isCode ? `${target} = ${labels[headline]}` : labels[headline];
  byId("caption").replaceChildren("Probability of ", element("strong", isolated(event)));
  byId("scale").hidden = false;
  byId("fill").style.width = `${100 * prediction[headline]}%`;
  byId("mark").hidden = threshold === null;
  byId("mark").style.left = `${100 * threshold}%`;
  if (threshold === null) byId("decision").replaceChildren("Most probable: ", decision);
  else {
    const side = decided === positive ? "at or above" : "below";
    byId("decision").replaceChildren("Decision: ", decision, `, ${side} the threshold of ${+(100 * threshold).toPrecision(3)}%`);
  }
  const order = [...labels.keys()].sort((a, b) => prediction[b] - prediction[a]);
  const rows = order.map((at) => element("tr", element("th", labels[at]), element("td", percent(prediction[at]))));
  byId("classes").tBodies[0].replaceChildren(...rows);
  byId("classes").hidden = labels.length === 2;
}

function showCautions(outside, blanks) {
  showList("outside", outside.map((position) => [isolated(columns[position].name), `: ${columns[position].levels ? "not listed" : controls[position].value}`]));
  showList("blanks", blanks.map(({ position, flips, low, high }) => [
    isolated(columns[position].name), `: ${shown(low)} to ${shown(high)}${flips ? ", could change the decision" : ""}`,
  ]));
  for (const { position, flips } of blanks) flag(position, "moves", flips ? "May flip the decision" : "Moves the result");
  const cautions = [
    outside.length && counted(outside.length, "value out of range", "values out of range"),
    blanks.length && counted(blanks.length, "blank moves the result", "blanks move the result"),
  ];
  byId("cautions").textContent = cautions.filter(Boolean).join("; ");
}

function update() {
  const numbers = controls.map(readCell), outside = [];
  numbers.forEach((number, position) => {
    const { levels, low, high } = columns[position];
    if (typeof number === "string") return flag(position, "invalid", number);
    if (!(levels ? number % 1 : number < low || number > high)) return flag(position);
    flag(position, "outside", levels ? "Not seen in training" : `${number < low ? "Below" : "Above"} the range`);
    outside.push(position);
  });
  const invalid = numbers.findIndex((number) => typeof number === "string");
  if (invalid >= 0) return showNoResult(`No result until ${columns[invalid].name} is corrected.`);
  if (numbers.every(Number.isNaN)) return showNoResult("Enter a value to see the result.");
  const sums = predictor.firstSums(numbers), prediction = predictor.finish(sums);
  const headline = positive ?? decide(prediction);
  showResult(prediction, headline);
  byId("filled").textContent = `From ${numbers.filter(Number.isFinite).length} of ${counted(columns.length, "input", "inputs")}.`;
  showCautions(outside, movingBlanks(numbers, sums, prediction, headline));
}

byId("patient").addEventListener("input", update);
byId("patient").addEventListener("submit", (event) => event.preventDefault());
byId("patient").addEventListener("reset", () => setTimeout(() => { // the event precedes the clearing
  update();
  controls[0].focus();
}));
update();
document.body.classList.add("ready");
