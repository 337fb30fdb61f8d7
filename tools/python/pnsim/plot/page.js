// Sorts and filters the tables, and saves the figures. Text is only ever set as text.
"use strict";
const SVG = "http://www.w3.org/2000/svg";
const PREFIXES = {f: -15, p: -12, n: -9, u: -6, µ: -6, μ: -6, m: -3, k: 3, M: 6, G: 9, T: 12, "%": -2};
const CONDITION = /^(<=|>=|!=|<|>|=)?(-?(?:\d+\.?\d*|\.\d+))(?:e([-+]?\d+))?(?:mm[2²]|([fpnuµμmkMGT%])?[sJW]?)$/;
const TESTS = {"<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b,
               ">=": (a, b) => a >= b, "=": (a, b) => a == b, "!=": (a, b) => a != b};
const COLLATOR = new Intl.Collator("en", {numeric: true});

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const valueOf = cell => Number(cell.dataset.value);  // NaN for words

// A test for cells, or null where the text begins a condition that cannot be read.
function testOf(text, hasNumbers) {
    const parts = text.replace(/[\s,]/g, "").replaceAll("≤", "<=").replaceAll("≥", ">=")
        .split(/(?=[<>!])/).map(part => CONDITION.exec(part));
    if (hasNumbers && parts.every(Boolean))
        return cell => parts.every(([, sign = "=", digits, power = 0, prefix]) => {
            // A value that is typed as the table shows it must meet its own limit.
            const shown = Number(valueOf(cell).toPrecision(6));
            const limit = Number(`${digits}e${Number(power) + (PREFIXES[prefix] ?? 0)}`);
            return !Number.isNaN(shown) && TESTS[sign](shown == limit ? shown : valueOf(cell), limit);
        });
    if (hasNumbers && /^\s*[<>!=≤≥]/.test(text)) return null;
    return cell => cell.textContent.toLowerCase().includes(text.trim().toLowerCase());
}

// As in a query, a row that cannot win or has no value stays last in either direction.
function compare(a, b, column, direction) {
    const [x, y] = [a, b].map(row => row.cells[column]);
    const tier = cell => 2 * (valueOf(cell.parentNode.cells[0]) == Infinity)
        + !Number.isFinite(valueOf(cell));
    return tier(x) - tier(y)
        || direction * (Number.isFinite(valueOf(x)) ? valueOf(x) - valueOf(y)
                                                    : COLLATOR.compare(x.textContent, y.textContent));
}

function equipTable(table) {
    const body = table.tBodies[0], rows = [...body.rows], headings = [...table.rows[0].cells];
    if (rows.length < 2) return;
    const box = table.parentNode, more = box.nextElementSibling;
    const filters = Object.assign(table.tHead.insertRow(), {className: "filters"});
    const count = make("p", {hidden: true, role: "status"});
    const hasNumbers = headings.map((_, column) => rows.some(row => row.cells[column].dataset.value));
    box.before(make("p", {className: "hint", textContent: "Click a heading to sort, and type below "
        + "it to filter" + (hasNumbers.includes(true) ? ", as in <= 0.1, > 85% or < 20 u." : ".")}),
               count);

    const inputs = headings.map((heading, column) => {
        const input = make("input", {ariaLabel: `Filter by ${heading.textContent}`, oninput: filter});
        Object.assign(filters.insertCell(), {className: heading.className}).append(input);
        const button = make("button", {onclick: () => sort(heading, column)});
        button.append(...heading.childNodes);
        heading.append(button);
        return input;
    });

    function sort(heading, column) {
        const falls = heading.ariaSort ? heading.ariaSort == "ascending" : "high" in heading.dataset;
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = falls ? "descending" : "ascending";
        body.replaceChildren(...[...rows].sort((a, b) => compare(a, b, column, falls ? -1 : 1)));
        box.scrollTop = 0;
    }

    function filter() {
        const tests = inputs.map((input, column) => testOf(input.value, hasNumbers[column]));
        inputs.forEach((input, column) => input.ariaInvalid = String(!tests[column]));
        for (const row of rows)
            row.hidden = tests.some((test, column) => test && !test(row.cells[column]));
        count.hidden = !filters.classList.toggle("in-use", inputs.some(input => input.value));
        count.textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} rows match.`
            + (tests.includes(null) ? " A condition cannot be read, and is left out." : "");
        if (more) more.hidden = box.scrollHeight <= box.clientHeight;
    }
}

// The figure as it is shown, with its heading, caption and legend, as an SVG that stands alone.
function imageOf(figure) {
    const frame = figure.getBoundingClientRect(), look = getComputedStyle(document.body);
    const add = (parent, tag, attributes) => {
        const element = typeof tag == "string" ? document.createElementNS(SVG, tag) : tag;
        for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
        return parent.appendChild(element);
    };
    const [width, height] = [frame.width + 32, frame.height];
    const place = box => ({x: box.left - frame.left + 16, y: box.top - frame.top});
    const image = add(document.createDocumentFragment(), "svg", {
        width, height, viewBox: `0 0 ${width} ${height}`, "font-family": look.fontFamily,
        "stroke-linejoin": "round"});
    add(image, "rect", {width, height, fill: look.backgroundColor});
    for (const part of figure.querySelectorAll("svg")) {
        const box = part.getBoundingClientRect();
        if (box.width)
            add(image, part.cloneNode(true), {...place(box), width: box.width, height: box.height});
    }
    for (const block of figure.querySelectorAll("h2, h3, .caption, li")) {
        const node = block.lastChild, font = getComputedStyle(block), range = new Range();
        let line, top = -Infinity;
        for (const letter of node?.data?.matchAll(/./gsu) ?? []) {
            range.setStart(node, letter.index);
            range.setEnd(node, letter.index + letter[0].length);
            const box = [...range.getClientRects()].pop();
            if (box && box.top > top + box.height / 2) {
                const {x, y} = place(box);
                top = box.top;
                line = add(image, "text", {x, y: y + 0.8 * box.height, fill: font.color,
                                           "font-size": font.fontSize, "font-weight": font.fontWeight});
            }
            line?.append(letter[0]);
        }
    }
    // Few programs besides browsers know the page's variables.
    for (const element of image.querySelectorAll("[style]"))
        element.setAttribute("style", element.getAttribute("style").replace(
            /var\((--\w+)\)/g, (_, name) => look.getPropertyValue(name)));
    return new XMLSerializer().serializeToString(image);
}

function equipFigure(figure) {
    const save = () => make("a", {download: `${figure.id}.svg`, href: URL.createObjectURL(
        new Blob([imageOf(figure)], {type: "image/svg+xml"}))}).click();
    figure.querySelector("header").append(make("button", {textContent: "Save", onclick: save}));
}

document.querySelectorAll("table").forEach(equipTable);
document.querySelectorAll("figure").forEach(equipFigure);
