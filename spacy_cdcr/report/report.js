"use strict";
// Users' text only ever becomes text nodes. Offsets count code points, as Python's do.
const { total, events, articles } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const PAGE = 50;
const DAY = 86400000;
let shown = PAGE;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const soft = (...children) => make("span", { className: "soft" }, ...children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const joined = (parts, gap = " · ") => parts.filter(Boolean).join(gap);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const placeName = (place) => place && joined([...new Set([place.name, ...place.regions])], ", ");
const day = (moment) => moment && moment.slice(0, 10);

function slice(article, start, end) {
  article.points ??= /[\ud800-\udbff]/.test(article.text) ? Array.from(article.text) : article.text;
  const part = article.points.slice(start, end);
  return Array.isArray(part) ? part.join("") : part;
}

function sentenceParts({ article, start, end, opening, closing, sentence }) {
  const [source, base] = sentence === null ? [article, 0] : [{ text: sentence }, opening];
  const cuts = [opening, start, end, Math.max(end, closing)].map((at) => Math.max(at - base, 0));
  return [0, 1, 2].map((part) => slice(source, cuts[part], cuts[part + 1]));
}

articles.forEach((article, number) => Object.assign(article, { number, mentions: [] }));
for (const event of events) {
  event.mentions = event.mentions.map(([at, start, end, opening, closing, confidence, sentence]) => {
    const mention = { event, article: articles[at], start, end, opening, closing, confidence, sentence };
    mention.article.mentions.push(mention);
    return mention;
  });
  event.start = event.date ? event.date.start : day(event.first_report);
  event.end = event.date ? event.date.end : event.start;
}

function matching() {
  const value = (name) => form.elements[name].value.trim();
  const words = plain(value("text")).split(/\s+/).filter(Boolean);
  const [who, where] = [plain(value("participant")), plain(value("place"))];
  const [source, since, until, coverage] = ["source", "since", "until", "coverage"].map(value);
  const text = (event) =>
    (event.words ??= plain(joined([event.id, event.label, ...event.mentions.map((m) => sentenceParts(m).join(""))])));
  return events.filter(
    (event) =>
      event.coverage >= Number(coverage) &&
      (!source || event.sources.includes(source)) &&
      (!since || event.end >= since) &&
      (!until || (event.start && event.start <= until)) &&
      (!where || plain(placeName(event.place) || "").includes(where)) &&
      (!who || event.participants.some((p) => plain(p.spellings.join("\n")).includes(who))) &&
      words.every((word) => text(event).includes(word)),
  );
}

function drawTimeline(found) {
  const days = found.filter((e) => e.start).map((e) => Date.parse(e.start) / DAY).sort((a, b) => a - b);
  // A few references to long ago would squeeze everything else into one bar.
  const trim = Math.floor(days.length / 20);
  const [first, last] = [days[trim], days[days.length - 1 - trim]];
  const width = Math.ceil((last - first + 1) / 60);
  const counts = Array(days.length ? Math.floor((last - first) / width) + 1 : 0).fill(0);
  const inside = days.filter((at) => at >= first && at <= last);
  inside.forEach((at) => counts[Math.floor((at - first) / width)]++);
  const date = (at) => new Date(at * DAY).toISOString().slice(0, 10);
  const bars = counts.map((count, at) => {
    const [since, until] = [date(first + at * width), date(first + (at + 1) * width - 1)];
    const title = `${joined([...new Set([since, until])], " to ")}: ${counted(count, "event")}`;
    const bar = make("button", { title, ariaLabel: title, disabled: !count });
    bar.style.height = `${count && 6 + (94 * count) / Math.max(...counts)}%`;
    bar.onclick = () => {
      [form.elements.since.value, form.elements.until.value] = [since, until];
      drawList(PAGE);
    };
    return bar;
  });
  const outside = found.length - inside.length;
  const note = outside ? `${counted(outside, "event")} undated or outside this range` : "";
  byId("timeline").replaceChildren(...bars);
  byId("axis").replaceChildren(...(days.length ? [date(first), note, date(last)] : []).map((x) => soft(x)));
}

function drawList(count = shown) {
  shown = count;
  const found = matching();
  const item = (event) => {
    const facts = joined([counted(event.coverage, "report"), event.date?.value, placeName(event.place)]);
    const link = make("a", { href: `#event=${event.id}` }, make("b", {}, event.label), soft(facts));
    link.ariaCurrent = location.hash === link.hash ? "true" : null;
    return make("li", {}, link);
  };
  byId("count").textContent = found.length ? `${counted(found.length, "event")}, most reported first` : "No event matches.";
  byId("events").replaceChildren(...found.slice(0, shown).map(item));
  byId("more").hidden = found.length <= shown;
  drawTimeline(found);
}

function eventView(event) {
  const reported = joined([...new Set([day(event.first_report), day(event.last_report)])], " to ");
  const disputes = Object.entries(event.disagreements).map(([name, claims]) => [
    `Disputed ${name}`,
    joined(Object.entries(claims).map(([value, ids]) => `${value} (${counted(ids.length, "article")})`), "; "),
  ]);
  const facts = [
    ["When", event.date?.value],
    ["Where", event.place && `${placeName(event.place)} (${event.place.latitude}, ${event.place.longitude})`],
    ...disputes,
    ["Participants", joined(event.participants.slice(0, 8).map((p) => p.name), ", ")],
    ["Reported", joined([reported, counted(event.documents, "article"), `${event.coverage} independent`])],
    ["Sources", joined(event.sources, ", ")],
    ["Confidence", `${Math.round(100 * event.confidence)}%`],
    ["Id", event.id],
  ].filter(([, value]) => value);
  const view = [make("h2", {}, event.label), make("dl", {}, ...facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]))];
  event.mentions.forEach((mention, at) => {
    const { article } = mention;
    if (article !== event.mentions[at - 1]?.article) {
      const link = make("a", { href: `#article=${article.number}&event=${event.id}` }, article.title);
      view.push(make("h3", {}, link, " ", soft(joined([article.source, day(article.published)]))));
    }
    const [before, action, after] = sentenceParts(mention);
    const title = `${article.id}:${mention.start}, confidence ${Math.round(100 * mention.confidence)}%`;
    view.push(make("p", {}, before, make("mark", { title }, action), after));
  });
  const hidden = event.size - event.mentions.length;
  return [...view, make("p", {}, hidden && soft(`${counted(hidden, "more mention")} in mentions.csv.`))];
}

function articleView(article, chosen) {
  const original = /^https?:\/\//i.test(article.url) && make("a", { href: article.url, rel: "noopener", target: "_blank" }, "Original");
  const about = make("p", {}, soft(joined([article.source, day(article.published), article.id])), " ", original);
  const text = make("p", { className: "text" });
  let at = 0;
  for (const { event, start, end } of article.text === null ? [] : article.mentions.sort((a, b) => a.start - b.start)) {
    if (start >= at && (event.size > 1 || event === chosen)) {
      const action = slice(article, start, end);
      const title = `${event.label}: ${counted(event.documents, "article")}`;
      text.append(slice(article, at, start), make("a", { href: `#event=${event.id}`, title }, event === chosen ? make("mark", {}, action) : action));
      at = end;
    }
  }
  text.append(article.text === null ? "This article's text was left out, to keep the page quick." : slice(article, at));
  return [make("h2", {}, article.title), about, text, make("p", {}, soft("An underlined action leads to the other reports of its event."))];
}

function route() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const [event, article] = [events.find((e) => e.id === wanted.get("event")), articles[parseInt(wanted.get("article"))]];
  const first = event || events[0];
  const view = article ? articleView(article, event) : first ? eventView(first) : [];
  const back = make("a", { href: "#", className: "back" }, "← All events");
  byId("detail").replaceChildren(...(view.length ? [back, ...view] : []));
  byId("detail").scrollTop = 0;
  document.body.classList.toggle("open", Boolean(event || article));
  if (matchMedia("(max-width: 760px)").matches && (event || article)) scrollTo(0, 0);
  drawList();
}

const distinct = (values) => [...new Set(values)].sort();
form.elements.source.append(...distinct(events.flatMap((e) => e.sources)).map((value) => make("option", { value }, value)));
byId("places").append(...distinct(events.flatMap((e) => (e.place ? [e.place.name, ...e.place.regions] : []))).map((value) => make("option", { value })));
byId("summary").textContent = joined([counted(total.documents, "article"), counted(total.mentions, "mention"), counted(total.events, "event")]);
const cut = events.filter((event) => event.size > event.mentions.length).length;
const textless = articles.filter((article) => article.text === null).length;
const omitted = [
  total.events > events.length && `the ${counted(total.events - events.length, "least reported event")}`,
  cut && `some mentions of ${counted(cut, "large event")}`,
  textless && `the full text of ${counted(textless, "article")}`,
].filter(Boolean);
if (omitted.length) {
  byId("omitted").textContent = `To stay quick, this page leaves out ${joined(omitted, ", and ")}. events.jsonl and mentions.csv hold every event and mention.`;
  if (total.events > events.length) byId("summary").append(` (this page has the ${events.length.toLocaleString("en")} most reported)`);
}
form.oninput = () => drawList(PAGE);
form.onreset = () => setTimeout(drawList, 0, PAGE);
form.onsubmit = (submit) => submit.preventDefault();
byId("more").onclick = () => drawList(shown + 4 * PAGE);
addEventListener("hashchange", route);
route();
