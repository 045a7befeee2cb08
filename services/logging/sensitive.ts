import { HIDDEN } from "../text/secrets.ts";

// What secrets and personal data look like. Each pattern is anchored or bounded, so hostile text stays cheap.

const SECRET_WORD =
  "password|passwd|passphrase|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret)[_-]?key";

const FIELD_MASKS: [name: RegExp, mask: string][] = [
  [new RegExp(`(?:${SECRET_WORD}|passwords|secrets|cookies|apikeys|^auth|^pwd|^pass)$`), HIDDEN],
  [/email(?:address)?$/, "[email]"],
  [/(?:phone|mobile)(?:number)?$/, "[phone]"],
  [/(?:cardnumber|creditcard|cvv|cvc)$/, "[card]"],
];

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)/g;
const URL_PASSWORD = /(:\/\/[^\s:/]{0,256}:)[^\s/]{1,1024}@/g;
const URL_KEY = /([?&](?:key|sig|signature)=)[^\s&"']+/gi;
const BEARER = /\b(bearer +|authorization["']?[:=] *["']?(?:basic|token) +)[\w.~+/=-]{6,}/gi;
const ASSIGNED_SECRET = new RegExp(
  String.raw`((?:${SECRET_WORD})\\?["']? ?[:=] ?)(?!\[hidden secret\]|["']?(?:bearer|basic|token) )(?:"[^"\n]*"|'[^'\n]*'|[^\s,;&]+)`,
  "gi",
);
const API_KEY =
  /(?<![\w-])(?:sk-|trp_|[sr]k_(?:live|test)_|AIza|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|gsk_|npm_(?=[^\W_]{30})|A[KS]IA)[\w-]{16,}/g;
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g;

const EMAIL = /(?<![\p{L}\d._%+-])[\p{L}\d._%+-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;
/** Only with a plus sign or the usual grouping: bare digits are as likely a timestamp or an id. */
const PHONE =
  /(?<![\w.+-])(?:\+[1-9](?:[ ().-]{0,2}\d){7,14}|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4}|0\d(?:[ .]\d\d){4})(?![\w-])/g;
/** No issuer's numbers start with 1, and every timestamp of this age does. */
const CARD = /(?<![\w-]|\d\.)[2-6]\d{3}(?:\d{9,15}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w-])/g;

/** What to log instead of a field whose name gives it away, such as `apiKey` but not `inputTokens`. */
export function maskForField(name: string): string | undefined {
  const plain = name.toLowerCase().replace(/[^a-z]/g, "");
  return FIELD_MASKS.find(([pattern]) => pattern.test(plain))?.[1];
}

export function maskText(text: string): string {
  return text
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(URL_PASSWORD, `$1${HIDDEN}@`)
    .replace(URL_KEY, `$1${HIDDEN}`)
    .replace(BEARER, `$1${HIDDEN}`)
    .replace(ASSIGNED_SECRET, `$1${HIDDEN}`)
    .replace(API_KEY, HIDDEN)
    .replace(WEB_TOKEN, HIDDEN)
    .replace(EMAIL, "[email]")
    .replace(CARD, (number) => (hasCardChecksum(number) ? "[card]" : number))
    .replace(PHONE, "[phone]");
}

/** Luhn's check, which nine in ten other numbers fail. */
function hasCardChecksum(number: string): boolean {
  const digits = [...number.replace(/\D/g, "")].map(Number).reverse();
  const weighted = digits.map((digit, place) => (place % 2 === 0 ? digit : 2 * digit - (digit > 4 ? 9 : 0)));

  return weighted.reduce((sum, digit) => sum + digit) % 10 === 0;
}
