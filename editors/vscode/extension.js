const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const [command, ...args] = workspace.getConfiguration("netc").get("command");
  const watcher = workspace.createFileSystemWatcher("**/{*.net,tokenizer.json}");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "netc",
    { command, args: [...args, "lsp"] },
    { documentSelector: [{ language: "netc", scheme: "file" }, { language: "netc", scheme: "untitled" }], synchronize: { fileEvents: watcher } },
  );
  try {
    await client.start();
  } catch (error) {
    window.showErrorMessage(`Could not run ${command}. Put netc on the PATH, or set netc.command. (${error})`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
