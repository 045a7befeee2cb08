// The system's choice holds until the user makes their own.
const KEY = "troupe.theme";
const page = document.documentElement;

page.dataset.theme = localStorage.getItem(KEY) ?? "";

export function switchTheme(): void {
  const isDark = page.dataset.theme
    ? page.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;

  page.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem(KEY, page.dataset.theme);
}
