const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => require("./netc.tmLanguage.json"),
}).loadGrammar("source.netc");

// tokenize returns each token with its innermost scope, and how many rules are open at the end.
async function tokenize(source) {
  const tokens = [];
  let stack = textmate.INITIAL;
  for (const line of source.split("\n")) {
    const result = (await grammar).tokenizeLine(line, stack);
    stack = result.ruleStack;
    for (const token of result.tokens) {
      tokens.push({ text: line.slice(token.startIndex, token.endIndex), scope: token.scopes.at(-1) });
    }
  }
  return { tokens, open: stack.depth - 1 };
}

for (const [source, text, scope] of [
  ["net Digits {", "Digits", "entity.name.type"],
  ["layer f(x, size = max(1, n), act layer) {", "layer", "support.type"],
  ["layer f(x, size = max(1, n)) {", "size", "variable.parameter"],
  ["layer f(x, size = max(1, n)) {", "n", "variable.other"],
  ["\tloss mse(y, t)", "loss", "storage.type"],
  ["\tloss = 2 * x", "loss", "variable.other"],
  ["y = input + 1", "input", "variable.other"],
  ["y = concat(a,\n\ttarget)", "target", "variable.other"],
  ["if a { b = 1 } else { return b }", "return", "keyword.control"],
  ["input image [3, 8, 8]", "image", "variable.other"],
  ["input a [3],\n\tphoto [3, 8, 8] image", "image", "support.type"],
  ["input a // note\noutput a", "output", "storage.type"],
  ['input a from "A"', "from", "keyword.other"],
  ["for i in range(3) {", "in", "keyword.control"],
  ["y = x |> relu", "relu", "entity.name.function"],
  ["y = f(rate: 1e-4)", "rate", "variable.parameter"],
  ["y = f(rate: 1e-4)", "1e-4", "constant.numeric"],
  ["größe2 = block.0.weight", "block.0.weight", "variable.other"],
  ['s = "a{i + 1}//"', "i", "variable.other"],
  ['s = "a\\{"', "\\{", "constant.character.escape"],
  ['s = "open\nreturn s', "return", "keyword.control"],
]) {
  test(`${text} in ${JSON.stringify(source)}`, async () => {
    const { tokens } = await tokenize(source);
    assert.equal(tokens.findLast((token) => token.text === text)?.scope, `${scope}.netc`);
  });
}

test("the library and the examples leave no rule open", async () => {
  const root = path.join(__dirname, "..", "..");
  const within = (folder) => fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(folder, name));
  const files = ["dsl", "examples"].flatMap(within).filter((name) => name.endsWith(".net"));
  assert.ok(files.length > 0);
  for (const file of files) {
    const { tokens, open } = await tokenize(fs.readFileSync(path.join(root, file), "utf8"));
    assert.equal(open, 0, file);
    assert.ok(!tokens.some((token) => token.scope.startsWith("invalid")), file);
  }
});
