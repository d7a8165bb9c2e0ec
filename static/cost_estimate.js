// Says what a thousand tasks would cost, as the reward and the number of answers are typed.
import { format } from "./dom.js";

const TASKS = 1000;
const notice = document.getElementById("cost-estimate");
const form = notice.closest("form");

function writeAmount(amount) {
  return amount.toLocaleString(document.documentElement.lang, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

function estimate() {
  const { reward, currency, adaptive, answers_per_task: most, least_answers: least } = form.elements;
  const high = TASKS * reward.valueAsNumber * most.valueAsNumber;
  const low = adaptive.checked ? TASKS * reward.valueAsNumber * least.valueAsNumber : high;
  const text = low < high
    ? gettext("1,000 tasks would cost between %(low)s and %(high)s %(currency)s, depending on how well workers agree.")
    : gettext("1,000 tasks would cost %(high)s %(currency)s.");
  notice.hidden = !(high > 0 && most.valueAsNumber > 0);
  notice.textContent = format(text, { low: writeAmount(low), high: writeAmount(high), currency: currency.value });
}

form.addEventListener("input", estimate);
estimate();
