// The report's pages. The address holds the page, the search and the order, so each view has a link.
// Names reach the document only as text nodes and attribute values.
'use strict';

/**
 * @typedef {{metric: string, value: number, expected: number}} Evidence
 * @typedef {{severity: string, part: string, summary: string, action: string, evidence: Evidence[]}} Finding
 * @typedef {{what: string, why: string, planned: boolean}} Omission
 * @typedef {{test: string, unit: string, worst: number, best: number, expected?: number,
 *     worst_part?: string}} Test
 * @typedef {{test: string, unit: string, part: string, seconds: number, values: (number | null)[]}} Course
 * @typedef {{node: string, status: string, hardware?: string, findings: Finding[],
 *     not_checked: Omission[], notes: string[], tests: Test[], courses?: Course[]}} Verdict
 * @typedef {{name: string, unit?: string, better?: number, column?: number, nodes?: number[],
 *     least: number, most: number, codes: string}} Metric
 * @typedef {{change: number, severity: number}} Standing
 * @typedef {{node: number, value: number, marked: boolean}} Point
 * @typedef {Node | string} Content
 */
/**
 * @template Row
 * @typedef {{title: string, key?: (row: Row) => string | number, show?: (row: Row) => Content,
 *     numeric?: boolean}} Column
 */

/** @type {{made: number, verdict: {nodes: Verdict[], notes: string[]}, standings: number[][],
 *     columns: string[], metrics: Metric[]}} */
const data = JSON.parse(document.getElementById('data').textContent);
const nodes = data.verdict.nodes;
const gravity = ['defective', 'incomplete', 'warn', 'ok'];
/** @type {Record<string, string>} */
const signs = {defective: '✕', defect: '✕', incomplete: '?', warn: '!', warning: '!', ok: '✓'};
const collator = new Intl.Collator('en', {numeric: true});
const rowsAtOnce = 100;
let address = new URLSearchParams();

/** @type {Map<number, Standing>[]} */
const standings = data.standings.map((flat) => {
  const byColumn = new Map();
  for (let i = 0; i < flat.length; i += 3) {
    byColumn.set(flat[i], {change: flat[i + 1] / 10, severity: flat[i + 2]});
  }
  return byColumn;
});

/** @type {(tag: string, attributes: Record<string, string | number>, ...content: Content[]) => Element} */
function make(tag, attributes, ...content) {
  const drawn = ['svg', 'rect', 'path', 'text', 'title'].includes(tag);
  const element = drawn ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...content);
  return element;
}

/** @type {(fields: Record<string, string>, text: string, kind?: string) => Element} */
const link = (fields, text, kind = '') => make('a', {href: `#${new URLSearchParams(fields)}`, class: kind}, text);
/** @type {(index: number) => Element} */
const nodeLink = (index) => link({node: nodes[index].node}, nodes[index].node, 'node');
/** @type {(name: string) => Element} */
const metricLink = (name) => link({metric: name}, name);
/** @type {(status: string) => Element} */
const badge = (status) => make('span', {class: `status ${status}`}, `${signs[status]} ${status}`);
/** @type {(text: string) => Element} */
const remark = (text) => make('p', {class: 'faint'}, text);
/** @type {(value: number | undefined) => string} */
const figure = (value) => Number.isFinite(value) ? String(Number(value.toPrecision(4))) : '';
/** @type {(value: number) => string} */
const percent = (value) => Number.isFinite(value) ? `${value > 0 ? '+' : ''}${value.toFixed(1)}%` : '';
/** @type {(text: string) => boolean} */
const wanted = (text) => (address.get('find') || '').toLowerCase().split(' ').every((word) => text.toLowerCase().includes(word));

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @returns {Row[]}
 */
function ordered(rows, columns) {
  const column = columns.find((each) => each.key && each.title === address.get('sort'));
  if (!column) return rows;
  const direction = address.has('falling') ? -1 : 1;
  const keyed = rows.map((row) => ({row, key: column.key(row)}));
  keyed.sort((a, b) => {
    if (typeof a.key === 'string') return direction * collator.compare(a.key, String(b.key));
    return Number(isNaN(a.key)) - Number(isNaN(Number(b.key))) || direction * (a.key - Number(b.key));
  });
  return keyed.map((each) => each.row);
}

/** @type {(title: string, text: string) => Element} */
function sortLink(title, text) {
  const next = new URLSearchParams(address);
  const current = address.get('sort') === title;
  next.set('sort', title);
  next.delete('falling');
  if (current && !address.has('falling')) next.set('falling', '1');
  const arrow = address.has('falling') ? ' ▼' : ' ▲';
  return make('a', {href: `#${next}`, title: `Sort by ${title}`}, current ? text + arrow : text);
}

/**
 * Draws the rows a hundred at a time, so that a large fleet opens at once.
 * @template Row
 * @param {string} kind
 * @param {Element[]} headings
 * @param {Row[]} rows
 * @param {(row: Row) => Element[]} cellsOf
 * @returns {Element}
 */
function pagedTable(kind, headings, rows, cellsOf) {
  if (!rows.length) return remark(address.get('find') ? 'Nothing matches the search.' : 'None.');
  const body = make('tbody', {});
  const more = make('button', {});
  const extend = () => {
    const shown = body.children.length;
    body.append(...rows.slice(shown, 2 * shown + rowsAtOnce).map((row) => make('tr', {}, ...cellsOf(row))));
    more.textContent = `Show more (${body.children.length} of ${rows.length} shown)`;
    more.toggleAttribute('hidden', body.children.length === rows.length);
  };
  more.addEventListener('click', extend);
  extend();
  return make('div', {class: 'scroll'}, make('table', {class: kind}, make('thead', {}, ...headings), body), more);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @returns {Element}
 */
function list(rows, columns) {
  /** @type {(column: Column<Row>) => Record<string, string>} */
  const alignment = (column) => column.numeric ? {class: 'number'} : {};
  const heading = make('tr', {}, ...columns.map((column) =>
    make('th', alignment(column), column.key ? sortLink(column.title, column.title) : column.title)));
  return pagedTable('list', [heading], ordered(rows, columns), (row) => columns.map((column) =>
    make('td', alignment(column), column.show ? column.show(row) : String(column.key(row)))));
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} key
 * @param {(value: number) => string} format
 * @returns {Column<Row>}
 */
const numbers = (title, key, format = figure) => ({title, key, show: (row) => format(key(row)), numeric: true});

const digitValues = new Uint8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'].forEach((digit, value) => {
  digitValues[digit.charCodeAt(0)] = value;
});

/** @type {(metric: Metric, place: number) => number} */
function valueAt(metric, place) {
  if (place < 0 || metric.codes[2 * place] === ' ') return NaN;
  const code = 64 * digitValues[metric.codes.charCodeAt(2 * place)] + digitValues[metric.codes.charCodeAt(2 * place + 1)];
  return metric.least + (metric.most - metric.least) * code / 4095;
}

/** @type {Map<Metric, number>} */
const medians = new Map();

/** @type {(metric: Metric) => number} */
function medianOf(metric) {
  if (!medians.has(metric)) {
    const values = new Float64Array(metric.codes.length / 2);
    let count = 0;
    for (let place = 0; place < values.length; place++) {
      values[count] = valueAt(metric, place);
      count += Number(!isNaN(values[count]));
    }
    const sorted = values.subarray(0, count).sort();
    medians.set(metric, (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2);
  }
  return medians.get(metric);
}

/** @type {(metric: Metric, value: number) => number} */
const speedChange = (metric, value) => metric.better ? 100 * ((value / medianOf(metric)) ** metric.better - 1) : NaN;

/** @type {(metric: Metric) => Point[]} */
function pointsOf(metric) {
  const points = [];
  for (let place = 0; 2 * place < metric.codes.length; place++) {
    const node = metric.nodes ? metric.nodes[place] : place;
    const value = valueAt(metric, place);
    const standing = standings[node].get(metric.column);
    const marked = Boolean(standing && standing.severity) && (nodes.length === 1 || speedChange(metric, value) < -1);
    if (!isNaN(value)) points.push({node, value, marked});
  }
  return points;
}

/** @type {(metric: Metric, width: number, height: number, labelled: boolean) => Element} */
function distribution(metric, width, height, labelled) {
  const points = pointsOf(metric);
  const bins = new Array(Math.floor(width / (labelled ? 10 : 5))).fill(0);
  const range = metric.most - metric.least;
  /** @type {(value: number) => number} */
  const binOf = (value) => Math.round((range ? (value - metric.least) / range : 0.5) * (bins.length - 1));
  points.forEach((point) => bins[binOf(point.value)]++);
  const step = width / bins.length;
  const floor = height - (labelled ? 34 : 8);
  const tallest = Math.sqrt(Math.max(...bins));
  const svg = make('svg', {width, height, role: 'img', 'aria-label': `Distribution of ${metric.name}`});
  bins.forEach((count, bin) => {
    const tall = count ? Math.max(2, floor * Math.sqrt(count) / tallest) : 0;
    if (count) svg.append(make('rect', {x: bin * step, y: floor - tall, width: step - 1, height: tall}, make('title', {}, `${count} nodes`)));
  });
  for (const bin of new Set(points.filter((point) => point.marked).map((point) => binOf(point.value)))) {
    svg.append(make('path', {d: `M${(bin + 0.5) * step - 0.5} ${floor + 1}l4 7h-8z`}));
  }
  if (labelled) {
    svg.append(make('text', {x: 0, y: height - 4}, figure(metric.least)),
      make('text', {x: width, y: height - 4, 'text-anchor': 'end'}, figure(metric.most)));
  }
  return svg;
}

/** @type {(courses: Course[], node: Verdict) => Element} */
function courseChart(courses, node) {
  const [width, height, left, floor] = [400, 170, 46, 150];
  const values = courses.flatMap((course) => course.values).filter((value) => value !== null);
  const [least, most] = [0.97 * Math.min(...values), 1.03 * Math.max(...values)];
  const seconds = Math.max(...courses.map((course) => course.seconds));
  const title = `${courses[0].test}, ${courses[0].unit}`;
  const svg = make('svg', {width, height, role: 'img', 'aria-label': `${title} over time`},
    make('path', {class: 'axis', d: `M${left} 0V${floor}H${width}`}),
    make('text', {x: left - 5, y: 12, 'text-anchor': 'end'}, figure(most)),
    make('text', {x: left - 5, y: floor, 'text-anchor': 'end'}, figure(least)),
    make('text', {x: width, y: height - 4, 'text-anchor': 'end'}, `${figure(seconds)} s`));
  for (const course of courses) {
    const step = (width - left) * course.seconds / seconds / course.values.length;
    const points = course.values.flatMap((value, i) => value === null ? [] :
      [`${(left + (i + 0.5) * step).toFixed(1)} ${(floor * (most - value) / (most - least || 1)).toFixed(1)}`]);
    const accused = node.findings.some((finding) => finding.part === course.part);
    svg.append(make('path', {class: accused ? 'course accused' : 'course', d: `M${points.join('L')}h0.1`}, make('title', {}, course.part)));
  }
  return make('figure', {}, make('figcaption', {}, title), svg);
}

/** @type {(node: Verdict) => Element[]} */
function courseSection(node) {
  if (!node.courses) return [];
  /** @type {(course: Course) => string} */
  const chartOf = (course) => `${course.test}/${course.unit}`;
  return [make('h2', {}, 'Under load'), remark('A line for each GPU; one that has a finding is thick.'),
    make('div', {class: 'charts'}, ...[...new Set(node.courses.map(chartOf))].map((chart) =>
      courseChart(node.courses.filter((course) => chartOf(course) === chart), node)))];
}

/** @type {(indices: number[]) => Element} */
function actions(indices) {
  const rows = indices.flatMap((index) => [
    ...nodes[index].findings.map((finding) => ({index, status: finding.severity, ...finding})),
    ...nodes[index].not_checked.filter((omission) => omission.planned).map((omission) => ({
      index, status: 'incomplete', summary: `Not checked: ${omission.what}: ${omission.why}`, action: 'Test it again'})),
  ]).filter((row) => wanted(`${nodes[row.index].node} ${row.status} ${row.summary}`));
  const rank = ['defect', 'incomplete', 'warning'];
  rows.sort((a, b) => rank.indexOf(a.status) - rank.indexOf(b.status));
  return list(rows, [
    {title: 'Node', key: (row) => nodes[row.index].node, show: (row) => nodeLink(row.index)},
    {title: 'Kind', key: (row) => rank.indexOf(row.status), show: (row) => badge(row.status)},
    {title: 'Finding', key: (row) => row.summary},
    {title: 'Action', key: (row) => row.action},
  ]);
}

/** @type {(standing: Standing | undefined, title: string, first: boolean) => Element} */
function heatCell(standing, title, first) {
  const classes = first ? ['first'] : [];
  if (!standing) return make('td', {class: [...classes, 'absent'].join(' '), title: `${title}: no reading`}, '·');
  classes.push(['', 'doubted', 'marked'][standing.severity]);
  const strength = Math.min(0.85, Math.sqrt(Math.max(0, Math.abs(standing.change) - 0.5) / 25)).toFixed(2);
  const style = `background: linear-gradient(rgba(var(${standing.change < 0 ? '--slow' : '--fast'}), ${strength}) 0 0), var(--panel)`;
  const loss = Math.round(-standing.change);
  return make('td', {class: classes.join(' '), style, title: `${title}: ${percent(standing.change)}`},
    standing.severity || loss >= 3 ? String(loss) : '');
}

/** @type {(indices: number[]) => Element} */
function heatMap(indices) {
  if (!data.columns.length) return remark('No speed was judged.');
  const aspects = [...new Set(data.columns.map((title) => title.split('/')[0]))];
  const groups = aspects.map((aspect) => data.columns.map((title, column) => ({title, column}))
    .filter((each) => each.title.startsWith(`${aspect}/`)).sort((a, b) => collator.compare(a.title, b.title)));
  const cells = groups.flatMap((group) => group.map((each, i) => ({...each, first: i === 0})));
  /** @type {Column<number>[]} */
  const columns = [{title: 'Node name', key: (index) => nodes[index].node}, ...cells.map(({title, column}) =>
    ({title, key: (/** @type {number} */ index) => standings[index].has(column) ? standings[index].get(column).change : NaN}))];
  const headings = [
    make('tr', {}, make('th', {}), ...groups.map((group, i) => make('th', {colspan: group.length, class: 'first'}, aspects[i]))),
    make('tr', {}, make('th', {}, sortLink('Node name', 'Node')), ...cells.map(({title, first}) =>
      make('th', first ? {class: 'first'} : {}, sortLink(title, title.replace(/^[^/]*\/(gpu|nic|numa|disk )?/, '').replace(/^node$/, 'all'))))),
  ];
  return pagedTable('heat', headings, ordered(indices, columns), (index) => [
    make('th', {}, make('span', {class: nodes[index].status, title: nodes[index].status}, `${signs[nodes[index].status]} `), nodeLink(index)),
    ...cells.map(({title, column, first}) => heatCell(standings[index].get(column), title, first))]);
}

const heatKey = 'Orange is slower than expected and blue faster. A number is the percent lost; a solid box is a defect, a dashed one a warning.';
const gravestFirst = nodes.map((_, index) => index).sort((a, b) => gravity.indexOf(nodes[a].status) - gravity.indexOf(nodes[b].status));

/** @type {() => Content[]} */
function verdictPage() {
  const counts = gravity.map((status) => nodes.filter((node) => node.status === status).length);
  const worst = counts.findIndex((count) => count > 0);
  const headline = nodes.length === 1 ? `${nodes[0].node} is ${['defective', 'not fully tested', 'fit, with warnings', 'fit'][worst]}` :
    [`${counts[0]} of ${nodes.length} nodes need draining`, `${counts[1]} of ${nodes.length} nodes are not fully tested`,
      `All ${nodes.length} nodes are fit`][Math.min(worst, 2)];
  return [
    make('h1', {}, headline),
    remark(`Written ${new Date(data.made * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`),
    make('div', {class: 'counts'}, ...gravity.map((status, i) => make('span', {}, make('b', {}, String(counts[i])), badge(status)))),
    ...data.verdict.notes.map(remark),
    ...(nodes.length === 1 ? caveats(nodes[0]) : []),
    make('h2', {}, 'What to do'), actions(gravestFirst),
    ...(nodes.length === 1 ? [make('h2', {}, 'Parts'), remark(heatKey), heatMap([0]), ...courseSection(nodes[0])] : []),
  ];
}

/** @type {() => Content[]} */
const partsPage = () => [make('h1', {}, 'Nodes by part'), remark(heatKey),
  heatMap(gravestFirst.filter((index) => wanted(`${nodes[index].node} ${nodes[index].status} ${nodes[index].hardware || ''}`)))];

/** @type {() => Content[]} */
const metricsPage = () => [make('h1', {}, 'Metrics'), remark('A triangle marks readings of parts that have a finding.'),
  list(data.metrics.filter((metric) => wanted(metric.name)).sort((a, b) => Number(!a.better) - Number(!b.better)), [
    {title: 'Metric', key: (metric) => metric.name, show: (metric) => metricLink(metric.name)},
    {title: 'Distribution', show: (metric) => distribution(metric, 240, 28, false)},
    numbers('Least', (metric) => metric.least), numbers('Median', medianOf), numbers('Most', (metric) => metric.most),
    {title: 'Unit', key: (metric) => metric.unit || ''},
    numbers('Slowest', (metric) => speedChange(metric, metric.better > 0 ? metric.least : metric.most), percent),
  ])];

/** @type {(metric: Metric) => Content[]} */
function metricPage(metric) {
  const points = pointsOf(metric).sort((a, b) => (a.value - b.value) * (metric.better || -1));
  const direction = metric.better ? `; ${metric.better > 0 ? 'higher' : 'lower'} is better` : '';
  return [
    make('h1', {}, metric.name), remark(`Median ${figure(medianOf(metric))} ${metric.unit || ''} over ${points.length} nodes${direction}`),
    distribution(metric, 720, 190, true),
    list(points.filter((point) => wanted(nodes[point.node].node)), [
      {title: 'Node', key: (point) => nodes[point.node].node, show: (point) => nodeLink(point.node)},
      {title: 'Outlier', key: (point) => point.marked ? '▲ yes' : ''},
      numbers('Value', (point) => point.value), numbers('Speed against the median', (point) => speedChange(metric, point.value), percent),
    ]),
  ];
}

/** @type {(node: Verdict) => Element[]} */
const caveats = (node) => [...node.hardware ? [node.hardware] : [], ...node.notes, ...node.not_checked.filter((omission) => !omission.planned)
  .map((omission) => `Not checked: ${omission.what}: ${omission.why}`)].map(remark);

/** @type {(index: number) => Content[]} */
function nodePage(index) {
  const node = nodes[index];
  const evidence = node.findings.flatMap((finding) => finding.evidence);
  const readings = data.metrics.filter((metric) => wanted(metric.name))
    .map((metric) => ({metric, value: valueAt(metric, metric.nodes ? metric.nodes.indexOf(index) : index)}))
    .filter((reading) => !isNaN(reading.value));
  /** @type {(reading: {metric: Metric, value: number}) => number} */
  const change = (reading) => speedChange(reading.metric, reading.value);
  /** @type {(title: string, rows: unknown[], table: () => Element) => Element[]} */
  const section = (title, rows, table) => rows.length ? [make('h2', {}, title), table()] : [];
  return [
    make('h1', {}, `${node.node} `, badge(node.status)), ...caveats(node),
    make('h2', {}, 'What to do'), actions([index]),
    ...section('Evidence', evidence, () => list(evidence, [
      {title: 'Reading', show: (row) => row.metric.startsWith('health/') ? row.metric : metricLink(row.metric)},
      numbers('Measured', (row) => row.value), numbers('Expected', (row) => row.expected)])),
    make('h2', {}, 'Parts'), remark(heatKey), heatMap([index]), ...courseSection(node),
    ...section('Tests', node.tests, () => list(node.tests.filter((test) => wanted(test.test)), [
      {title: 'Test', key: (test) => test.test}, numbers('Worst', (test) => test.worst), numbers('Best', (test) => test.best),
      numbers('Expected', (test) => test.expected), {title: 'Unit', key: (test) => test.unit}, {title: 'Worst part', key: (test) => test.worst_part || ''}])),
    make('h2', {}, 'All readings'),
    list(readings.sort((a, b) => (change(a) || 0) - (change(b) || 0)), [
      {title: 'Metric', key: (reading) => reading.metric.name, show: (reading) => metricLink(reading.metric.name)},
      numbers('Value', (reading) => reading.value), {title: 'Unit', key: (reading) => reading.metric.unit || ''},
      ...nodes.length > 1 ? [numbers('Speed against the median', change, percent)] : []]),
  ];
}

/** @type {Record<string, () => Content[]>} */
const pages = {Verdict: verdictPage, Parts: partsPage, Metrics: metricsPage};
const tabs = Object.keys(pages).map((page) => link({page}, page));
const search = /** @type {HTMLInputElement} */ (make('input', {type: 'search', placeholder: 'Search this page', 'aria-label': 'Search this page'}));
const main = make('main', {});

function draw() {
  address = new URLSearchParams(location.hash.slice(1));
  const node = nodes.findIndex((each) => each.node === address.get('node'));
  const metric = data.metrics.find((each) => each.name === address.get('metric'));
  const page = Object.keys(pages).find((name) => name === address.get('page')) || 'Verdict';
  tabs.forEach((tab) => tab.toggleAttribute('aria-current', node < 0 && !metric && tab.textContent === page));
  search.value = address.get('find') || '';
  main.textContent = '';
  main.append(...node >= 0 ? nodePage(node) : metric ? metricPage(metric) : pages[page]());
}

search.addEventListener('input', () => {
  address.set('find', search.value);
  history.replaceState(null, '', `#${address}`);
  draw();
});
window.addEventListener('hashchange', () => {
  draw();
  if (!address.has('sort')) window.scrollTo(0, 0);
});
document.body.append(make('nav', {}, make('b', {}, 'assay'), ...tabs, search), main);
draw();
