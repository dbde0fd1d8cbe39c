// The chat widget: <script src="https://chat.example/widget.js" async></script>
// Text from users and from the table goes into the page as text nodes only, never as markup.
(() => {
  "use strict";

  const script = document.currentScript;
  const socketUrl = new URL("ws", script.src).href.replace(/^http/, "ws");
  const givenToken = script.dataset.conversation; // a study's page chooses the conversation, and asks for the rating
  const REPLY_PATIENCE_MS = 20000;
  const MAX_TEXT = 2000;
  const DOUBLE_TAP_MS = 600;
  const WORDS = __WORDS__; // the server fills them in, from the language's server.yaml
  const filled = (sentence, value) => sentence.replace("{}", () => value);

  /** What outlives a reload and is shared by tabs. A browser that blocks storage gets a chat all the same. */
  const memory = {
    prefix: `rejoinder ${socketUrl}${givenToken ?? ""} `,
    area: (() => {
      try {
        return localStorage ?? {};
      } catch {
        return {};
      }
    })(),
    get(key) {
      return JSON.parse(this.area[this.prefix + key] ?? "null");
    },
    set(key, value) {
      try {
        if (value === null) delete this.area[this.prefix + key];
        else this.area[this.prefix + key] = JSON.stringify(value);
      } catch {
        this.area = { ...this.area, [this.prefix + key]: JSON.stringify(value) }; // the storage is full
      }
    },
    // Each unsent message has a key of its own, so that two tabs never overwrite each other's.
    unsent() {
      const keys = Object.keys(this.area).filter((key) => key.startsWith(`${this.prefix}unsent `));
      return keys.sort().map((key) => JSON.parse(this.area[key]));
    },
  };

  /** Sends messages one at a time, and each again under the same id until the server has answered it. */
  class Link {
    constructor(view) {
      Object.assign(this, { view, queue: memory.unsent(), token: null, turn: 0, failures: 0, sent: 0 });
      addEventListener("storage", () => this.catchUp());
      document.addEventListener("visibilitychange", () => this.catchUp());
      addEventListener("online", () => this.connect());
      this.connect();
    }

    connect() {
      clearTimeout(this.timer);
      if (this.socket) {
        this.socket.onclose = this.socket.onmessage = null;
        this.socket.close();
      }
      this.isReady = this.isWaiting = false;
      this.asked = memory.get("token");
      const query = this.asked ? `?conversation=${encodeURIComponent(this.asked)}` : "";
      this.socket = new WebSocket(socketUrl + query);
      this.socket.onmessage = (event) => this.receive(JSON.parse(event.data));
      this.socket.onclose = () => {
        this.isReady = false;
        this.view.setStatus(WORDS.reconnecting);
        if (!this.token) this.askWhy();
        this.after(Math.min(250 * 2 ** this.failures++, 10000) * (1 + Math.random()), () => this.connect());
      };
      this.after(REPLY_PATIENCE_MS, () => this.connect());
    }

    /** A browser hides why a socket was refused, and the owner has to learn that the site is not listed. */
    async askWhy() {
      const answer = await fetch(new URL("ws", script.src)).catch(() => null);
      if (answer?.status !== 403) return;
      clearTimeout(this.timer);
      this.view.setStatus(WORDS.not_connected);
      this.view.alert.textContent = filled(WORDS.wrong_site, location.origin);
    }

    after(delay, action) {
      clearTimeout(this.timer);
      this.timer = setTimeout(action, delay);
    }

    /** Follow another tab that has moved the conversation on, or has begun a new one. */
    catchUp() {
      const token = memory.get("token");
      const isBehind = token && (token !== this.token || memory.get("turn") > this.turn);
      if (isBehind && this.isReady && !this.isWaiting && !document.hidden) this.connect();
    }

    restart() {
      this.queue.forEach((message) => this.forget(message));
      memory.set("token", null);
      this.connect();
    }

    send(content) {
      const order = `${Date.now()}-${String(this.sent++).padStart(4, "0")}`;
      const message = { id: `${order}-${Math.random().toString(36).slice(2)}`, ...content };
      memory.set(`unsent ${message.id}`, message);
      this.queue.push(message);
      this.flush();
    }

    forget(message) {
      memory.set(`unsent ${message.id}`, null);
      this.queue = this.queue.filter((other) => other !== message);
    }

    flush() {
      this.view.showUnsent(this.queue);
      if (!this.isReady || this.isWaiting) return;
      clearTimeout(this.timer);
      if (!this.queue.length) return this.catchUp();
      this.isWaiting = true;
      this.socket.send(JSON.stringify(this.queue[0]));
      this.after(REPLY_PATIENCE_MS, () => this.connect()); // a dead link need not say that it is dead
    }

    receive(frame) {
      if (frame.type === "welcome") return this.welcome(frame);
      const message = this.isWaiting && this.queue[0];
      if (!message) return;
      if (frame.retry_after) {
        this.view.setStatus(WORDS.retrying);
        return this.after(1000 * frame.retry_after, () => {
          this.isWaiting = false;
          this.flush();
        });
      }
      const hasMissedTurns = frame.type === "reply" && frame.turn > this.turn + 1;
      if (frame.code === "gone" || hasMissedTurns) return this.connect();
      this.isWaiting = false;
      this.forget(message);
      this.view.setStatus("");
      if (frame.type === "reply") this.show(message.text ?? message.label, frame);
      if (frame.type === "error") this.view.showRefusal(frame, message);
      if (frame.code === "moved_on") this.connect();
      this.flush();
    }

    welcome({ conversation, history, greeting, table, bookings }) {
      if (memory.get("token") !== this.asked) return this.connect(); // another tab got there first
      this.view.table = table;
      if (conversation !== this.token) {
        [this.token, this.turn] = [conversation, 0];
        this.view.clear(history.length > 0);
        this.view.showTurn("", greeting);
      }
      if (conversation !== this.asked) {
        for (const key of ["turn", "rating"]) memory.set(key, null);
        memory.set("token", conversation);
        this.queue.filter((message) => !message.text).forEach((message) => this.forget(message));
        this.queue.forEach((message) => (message.after = 0)); // what its sender saw is of another conversation
      }
      history.forEach((entry, place) => {
        if (entry.speaker !== "agent") return;
        this.queue.filter(({ id }) => id === entry.id).forEach((message) => this.forget(message));
        this.show(history[place - 1]?.speaker === "user" ? history[place - 1].text : "", entry);
      });
      bookings.forEach((booking) => this.view.restamp(booking));
      memory.set("turn", this.turn);
      this.view.setStatus("");
      [this.isReady, this.failures] = [true, 0];
      this.flush();
    }

    show(said, reply) {
      if (reply.turn <= this.turn) return;
      this.turn = reply.turn;
      if (reply.turn > memory.get("turn")) memory.set("turn", reply.turn);
      this.view.showTurn(said, reply);
    }
  }

  function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) made[name] = value;
      else made.setAttribute(name, value);
    }
    made.append(...children.flat().filter((child) => child || child === 0));
    return made;
  }

  const ICONS = {
    chat: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 9h8M8 12.5h5",
    close: "M6 6l12 12M18 6L6 18",
    restart: "M4.5 13a7.6 7.6 0 1 0 1.8-6L4 9.5M4 4.5v5h5",
    send: "M12 19V5M6 11l6-6 6 6",
    done: "M5 12.5l4.5 4.5L19 7.5",
    star: "M12 3.5l2.6 5.5 6 .8-4.4 4.2 1.1 6-5.3-2.9L6.7 20l1.1-6L3.4 9.8l6-.8z",
  };

  function icon(name) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", "true");
    path.setAttribute("d", ICONS[name]);
    svg.append(path);
    return svg;
  }

  const iconButton = (name, label, onclick, type = "button") =>
    element("button", { class: `icon ${name}`, type, "aria-label": label, title: label, onclick }, icon(name));

  const bubble = (speaker, text) =>
    element(
      "div",
      { class: `bubble ${speaker}` },
      element("span", { class: "unseen" }, `${WORDS[speaker]} `),
      element("span", { class: "text", dir: "auto" }, text),
    );

  class View {
    constructor(container) {
      const title = script.dataset.title ?? WORDS.title;
      this.status = element("span", { class: "status", role: "status" });
      this.log = element("div", { class: "log", role: "log", "aria-label": WORDS.log });
      this.unsent = element("div", { class: "unsent" });
      this.choices = element("div", { class: "choices", role: "group", "aria-label": WORDS.choices });
      this.rating = element("div", { class: "rating", role: "group", "aria-label": WORDS.rating });
      this.alert = element("p", { class: "alert", role: "alert" });
      this.scroller = element("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": WORDS.messages });
      this.controls = element("fieldset", { role: "none" }, this.log, this.unsent, this.rating, this.choices);
      this.scroller.append(this.controls);
      const field = { "aria-label": WORDS.field, placeholder: WORDS.placeholder, enterkeyhint: "send" };
      this.input = element("input", { ...field, autocomplete: "off", dir: "auto", oninput: () => this.noteTyping() });
      this.panel = element(
        "section",
        { class: "panel", role: container ? "region" : "dialog", "aria-label": title, lang: WORDS.lang },
        element(
          "header",
          {},
          element("span", { class: "avatar" }, icon("chat")),
          element("div", { class: "heading" }, element("h2", {}, title), this.status),
          !givenToken && iconButton("restart", WORDS.restart, () => this.restart()),
          !container && iconButton("close", WORDS.close, () => this.toggle(false)),
        ),
        this.scroller,
        this.alert,
        element("form", { onsubmit: (event) => this.submit(event) }, this.input, iconButton("send", WORDS.send, null, "submit")),
      );
      this.launcher = iconButton("chat", WORDS.open, () => this.toggle(true));
      this.mount(container);
    }

    mount(container) {
      const host = element("rejoinder-chat", container ? { inline: "" } : {});
      const root = element("div", { class: "root", hidden: "" }, this.panel, !container && this.launcher);
      if (script.dataset.color) root.style.setProperty("--accent", script.dataset.color);
      const onload = () => {
        root.hidden = false;
        this.scroll();
      };
      const styles = element("link", { rel: "stylesheet", href: new URL("widget.css", script.src), onload });
      host.attachShadow({ mode: "open" }).append(styles, root);
      (container ?? document.body).append(host);
      this.panel.onkeydown = (event) => {
        event.stopPropagation(); // the page's own shortcuts cannot see that the user is typing
        if (event.key === "Escape" && !container) this.toggle(false);
      };
      this.setOpen(Boolean(container || memory.get("open")));
    }

    setOpen(isOpen) {
      [this.panel.hidden, this.launcher.hidden] = [!isOpen, isOpen];
      if (isOpen) this.link ??= new Link(this); // a visitor who never opens the chat costs the server nothing
      this.scroll();
    }

    toggle(isOpen) {
      this.setOpen(isOpen);
      memory.set("open", isOpen || null);
      if (isOpen) this.focus();
      else this.launcher.focus();
    }

    /** On a touch screen, focusing the field would cover the reply with a keyboard. */
    focus() {
      (matchMedia("(pointer: coarse)").matches ? this.scroller : this.input).focus({ preventScroll: true });
    }

    restart() {
      const warning = WORDS.restart_warning;
      if (!this.log.querySelector(".booked") || confirm(warning)) this.link.restart();
    }

    /** A text answers what was on show when its first letter was typed, and not what came meanwhile. */
    noteTyping() {
      this.seen = this.input.value ? (this.seen ?? this.link.turn) : null;
    }

    submit(event) {
      event.preventDefault();
      const text = this.input.value.trim().toWellFormed();
      this.alert.textContent = text.length > MAX_TEXT ? filled(WORDS.most_characters, MAX_TEXT) : "";
      if (!text || this.alert.textContent) return;
      this.link.send({ text, after: this.seen ?? this.link.turn, lenient: true });
      [this.input.value, this.seen] = ["", null];
    }

    press({ title, acts, text }, turn) {
      this.alert.textContent = "";
      this.pressedAt = performance.now();
      this.link.send(acts ? { acts, label: title, after: turn } : { text, after: turn });
      this.focus();
    }

    /** The second tap of a double tap must not land on a button that has just taken the first one's place. */
    holdBack() {
      const wait = (this.pressedAt ?? -Infinity) + DOUBLE_TAP_MS - performance.now();
      if (wait <= 0) return;
      this.controls.disabled = true;
      clearTimeout(this.holding);
      this.holding = setTimeout(() => (this.controls.disabled = false), wait);
    }

    setStatus(text) {
      this.status.textContent = text;
    }

    /** A screen reader is not to read out a whole history, so that stays quiet until the user speaks. */
    clear(hasHistory) {
      this.log.setAttribute("aria-live", hasHistory ? "off" : "polite");
      for (const part of [this.log, this.choices, this.rating, this.alert]) part.replaceChildren();
    }

    /** Show the end, unless that would hide the start of the last reply. */
    scroll() {
      const reply = this.unsent.firstChild ? null : this.log.lastChild?.querySelector(".agent");
      this.scroller.scrollTop = reply ? reply.offsetTop - 12 : this.scroller.scrollHeight;
    }

    showUnsent(queue) {
      const said = queue.filter((message) => !message.rating).map(({ text, label }) => text ?? label);
      const dots = element("div", { class: "typing", "aria-hidden": "true" }, [1, 2, 3].map(() => element("i")));
      const bubbles = said.map((text) => bubble("user", text));
      this.unsent.replaceChildren(...bubbles, ...(said.length ? [dots] : []));
      if (said.length) this.log.setAttribute("aria-live", "polite");
      this.choices.hidden = said.length > 0;
      for (const pick of this.picks ?? []) pick.disabled = said.length > 0;
      this.scroll();
    }

    showRefusal({ code, error }, message) {
      const advice = {
        moved_on: WORDS.moved_on,
        too_long: WORDS.too_long,
      };
      this.alert.textContent = advice[code] ?? filled(WORDS.not_sent, error);
      this.input.value ||= message.text ?? "";
    }

    showTurn(said, reply) {
      const move = reply.acts.at(-1);
      const rows = move.rows ?? move.alternatives ?? [];
      const buttons = reply.buttons.map((button) => ({ ...button, index: button.acts?.[0].index }));
      const onclick = (button) => () => this.press(button, reply.turn);
      for (const pick of this.picks ?? []) pick.disabled = true;
      this.picks = rows.map((row, place) => {
        const button = buttons.find(({ index }) => index === place + 1);
        return element("button", { class: "pick", onclick: onclick(button) }, this.summary(row, rows, place + 1));
      });
      const [lead, question] = this.aroundCards(reply.text, !move.instead_of && move.values, rows);
      const images = (reply.attachments ?? []).filter(({ image }) => image?.startsWith("https://"));
      this.log.append(
        element(
          "div",
          { class: "turn" },
          said && bubble("user", said),
          bubble("agent", lead),
          images.map(({ image }) => element("img", { src: image, alt: WORDS.picture, referrerpolicy: "no-referrer" })),
          move.values && this.card(move.values, move.act === "book" && reply.booking),
          rows.length > 0 && element("div", { class: "picks" }, this.picks),
          question && bubble("agent", question),
        ),
      );
      const quick = buttons.filter(({ index }) => !(index <= rows.length));
      this.choices.replaceChildren(
        ...quick.map((button) => {
          const look = button.acts?.[0].act === "affirm" ? "choice main" : "choice";
          return element("button", { class: look, dir: "auto", onclick: onclick(button) }, button.title);
        }),
      );
      this.showRating(reply.done);
      this.holdBack();
      if (reply.booking) this.restamp(reply.booking, move.act === "book" && move.changes);
      script.dispatchEvent(new CustomEvent("rejoinder:reply", { bubbles: true, detail: reply }));
    }

    /** The text before and after the cards, less the numbered lines and the brackets that they stand for. */
    aroundCards(text, values, rows) {
      const list = rows.length > 0 && /(?:\n +\d+\. .*)+\n?/.exec(text);
      if (list) return [text.slice(0, list.index), text.slice(list.index + list[0].length)];
      for (const name of values ? this.tasksIn(values).map((task) => values[task.name_column]) : []) {
        const end = name ? text.indexOf(`${name} (`) : -1;
        if (end < 0) continue;
        const cut = end + name.length;
        text = text.slice(0, cut) + text.slice(cut).replace(/^ \((?:[^()]|\([^()]*\))*\)/, "");
      }
      return [text];
    }

    /** The tasks whose rows these values are of. A row from before a change of the table counts as the first's. */
    tasksIn(values) {
      const shown = this.table.tasks.filter(({ columns }) => columns.every((name) => Object.hasOwn(values, name)));
      return shown.length > 0 ? shown : this.table.tasks.slice(0, 1);
    }

    /** A task's filled columns, apart from its name. */
    columns(row, task) {
      return task.columns.filter((name) => name !== task.name_column && (row[name] ?? null) !== null);
    }

    label(name) {
      return Object.hasOwn(this.table.labels, name) ? this.table.labels[name] : name;
    }

    /** A total comes as a bare number, and a day on a schedule as 2027-01-08. */
    cell(values, name) {
      if (name === "total" && typeof values.total === "number") {
        const digits = { minimumFractionDigits: Number.isInteger(values.total) ? 0 : 2 };
        return this.table.total.replace("{}", values.total.toLocaleString(WORDS.lang, digits));
      }
      if (!(this.table.timed.includes(name) && this.table.types[name] === "date")) return values[name];
      const parts = { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" };
      return new Date(values[name]).toLocaleDateString(WORDS.lang, parts);
    }

    /** One card, with a part for each task's row and one for the details. */
    card(values, booking) {
      const facts = (names, look) =>
        names.length > 0 &&
        element(
          "dl",
          { class: look },
          names.map((name) => element("div", {}, element("dt", {}, this.label(name)), element("dd", { dir: "auto" }, this.cell(values, name)))),
        );
      const rows = this.tasksIn(values).flatMap((task) => [
        element("h3", { dir: "auto" }, values[task.name_column] ?? WORDS.no_name),
        !booking && facts(this.columns(values, task), "facts"),
      ]);
      return element(
        "div",
        { class: booking ? "card booked" : "card" },
        booking && element("p", { class: "stamp" }, icon("done"), `${this.table.stamp} `, element("b", {}, booking.reference)),
        rows,
        facts(this.table.details.filter((name) => (values[name] ?? null) !== null), "facts details"),
      );
    }

    /** A booking's card says so once it is cancelled, whoever did that, or once a newer card has replaced it. */
    restamp({ reference, status }, isChanged = false) {
      const cards = [...this.log.querySelectorAll(".booked")];
      for (const card of isChanged ? cards.slice(0, -1) : status === "cancelled" ? cards : []) {
        const stamp = card.querySelector(".stamp");
        if (stamp.lastChild.textContent !== reference) continue;
        card.classList.replace("booked", "cancelled");
        stamp.replaceChildren(icon("close"), `${isChanged ? WORDS.changed : WORDS.cancelled} `, stamp.lastChild);
      }
    }

    /** A listed row, with the columns that tell it from the others first. */
    summary(row, rows, number) {
      const isShared = (name) => rows.every((other) => other[name] === row[name]);
      const [task] = this.tasksIn(row);
      const names = this.columns(row, task).sort((one, other) => isShared(one) - isShared(other));
      names.unshift(...this.table.timed.filter((name) => Object.hasOwn(row, name)));
      const facts = names.slice(0, 4).map((name) => {
        const speaksForItself = ["text", "list"].includes(this.table.types[name]) || this.table.timed.includes(name);
        return speaksForItself && name !== "nights" ? this.cell(row, name) : `${this.label(name)} ${row[name]}`;
      });
      const name = element("b", { dir: "auto" }, row[task.name_column] ?? WORDS.no_name);
      return [element("span", { class: "number" }, number), element("span", {}, name, " ", element("small", {}, facts.join(" · ")))];
    }

    showRating(isOver) {
      if (!isOver || givenToken) return this.rating.replaceChildren();
      const given = memory.get("rating");
      const stars = [1, 2, 3, 4, 5].map((rating) => {
        const star = iconButton("star", filled(WORDS.stars, rating), () => {
          memory.set("rating", rating);
          this.link.send({ rating });
          this.showRating(true);
          this.rating.querySelectorAll("button")[rating - 1].focus();
        });
        star.classList.toggle("lit", rating <= given);
        star.setAttribute("aria-pressed", rating === given);
        return star;
      });
      this.rating.replaceChildren(element("span", {}, given ? WORDS.rated : WORDS.rate), ...stars);
    }
  }

  if (givenToken) memory.set("token", givenToken);
  const start = () => new View(script.dataset.inside ? document.querySelector(script.dataset.inside) : null);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
