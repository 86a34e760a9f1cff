// Says so when the browser is too old, or a file does not load. It is ES5 and needs no other file.
(function () {
  var WORDS = {
    en: {
      old: "This browser is too old for gridcade, which needs Safari or iOS 16, Chrome or Edge 108, or Firefox 121.",
      failed: "Part of this page did not load.",
      retry: "Try again",
    },
    zh: {
      old: "浏览器版本过旧，gridcade 至少需要 Safari 或 iOS 16、Chrome 或 Edge 108，或 Firefox 121。",
      failed: "页面有一部分没有加载成功。",
      retry: "重试",
    },
  };
  /** The last features that each browser gained. */
  var NEEDS = ["(width: 1cqmin)", "(height: 1dvh)", "selector(:has(a))"];
  var root = document.documentElement;
  var failed = false;
  var tooOld = !NEEDS.every(function (feature) {
    return window.CSS && CSS.supports(feature);
  });

  function report() {
    var main = document.querySelector("main");
    if (!main || !(tooOld || failed) || document.querySelector(".trouble")) return;
    var language = root.lang === "zh" ? "zh" : navigator.language.slice(0, 2);
    var words = language === "zh" ? WORDS.zh : WORDS.en;
    var banner = document.createElement("div");
    banner.className = "trouble";
    banner.setAttribute("role", "alert");
    banner.textContent = tooOld ? words.old : words.failed;
    if (!tooOld) banner.appendChild(retryButton(words.retry));
    document.body.insertBefore(banner, document.body.firstChild);
    main.removeAttribute("aria-busy");
  }

  /** @param {string} label */
  function retryButton(label) {
    var button = document.createElement("button");
    button.className = "button primary";
    button.textContent = label;
    button.onclick = retry;
    return button;
  }

  /** Safari remembers a failed preload even across a reload, until the file is fetched by other means. */
  function retry() {
    var preloads = Array.from(document.querySelectorAll("[rel=modulepreload]"));
    Promise.allSettled(preloads.map(fetchAgain)).then(function () {
      location.reload();
    });
  }

  /** @param {Element} link */
  function fetchAgain(link) {
    return fetch(link.getAttribute("href") || "", { cache: "reload" });
  }

  function fail() {
    failed = true;
    report();
  }

  /** @param {Event} event */
  function checkStylesheet(event) {
    if (event.target instanceof HTMLLinkElement && event.target.rel === "stylesheet") fail();
  }

  addEventListener("error", checkStylesheet, true);
  addEventListener("loadfailure", fail);
  addEventListener("load", function () {
    // main.js sets this as soon as it runs.
    if (!root.hasAttribute("data-page")) failed = true;
    report();
  });
})();
