"""A real MediaWiki on loopback, with SQLite. It cannot contact any other host."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

from tests.conftest import skip_or_fail
from tests.server_process import server_process

SOURCE = Path(os.environ.get("WORKBENCH_TEST_MEDIAWIKI", "/usr/share/mediawiki"))
LAG_HEADER = "X-Pretend-Lag"

_NO_CLIENTS = "curl_init,curl_multi_init,fsockopen,pfsockopen,stream_socket_client,mail"
_PHP = ["php", "-d", "allow_url_fopen=0", "-d", f"disable_functions={_NO_CLIENTS}"]
_SETTINGS = """
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgJobRunRate = 0;
$wgCacheDirectory = __DIR__ . '/cache';
$wgLocalInterwikis = [ $wgLanguageCode ];
$wgAPIMaxResultSize = $_SERVER['HTTP_X_RESULT_SIZE'] ?? $wgAPIMaxResultSize;
$wgHooks['ApiMaxLagInfo'][] = static function ( &$replica ) {
    $replica['lag'] = (int)( $_SERVER['HTTP_X_PRETEND_LAG'] ?? 0 );
};
"""


class MediaWiki:
    def __init__(self, folder, lang, pages):
        """`pages` leads from each title to its text, or to its revisions by year."""
        if not (shutil.which("php") and SOURCE.is_dir()):
            skip_or_fail("needs MediaWiki: apt install mediawiki php-cli php-sqlite3")
        self.folder, self.lang = folder, lang
        settings = folder / "LocalSettings.php"
        self._environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
        self.run(
            "install",
            *(f"--lang={lang}", "--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}"),
            *("--server=http://127.0.0.1", "--skins=Vector", f"--pass={secrets.token_hex()}"),
            *("Wikipedia", "Admin"),
        )
        settings.write_text(settings.read_text("utf-8") + _SETTINGS, "utf-8")
        for code in ("en", "de", "fi"):
            row = f"'{code}', 'http://127.0.0.1/{code}/$1', '', '', 1, 0"
            self.run("sql", f"--query=REPLACE INTO interwiki VALUES ({row})")
        self.run("importDump", given=_export(pages))
        self.run("runJobs")

    def run(self, script, *arguments, given=""):
        command = [*_PHP, SOURCE / "maintenance" / f"{script}.php", *arguments]
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, env=self._environment
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def dump(self):
        """Its own export, with all revisions."""
        path = self.folder / "dump.xml"
        path.write_bytes(self.run("dumpBackup", "--full", "--quiet"))
        return path

    @contextmanager
    def serving(self):
        log = self.folder / "server.log"
        command = [*_PHP, "-q", "-S", "127.0.0.1:0", "-t", SOURCE]
        announcement = r"\((http://127.0.0.1:\d+)\)"
        with server_process(command, self._environment, log, announcement) as address:
            self.api = f"{address}/api.php"
            yield self


def _export(pages):
    parts = ['<mediawiki version="0.10">']
    for title, history in pages.items():
        parts.append(f"<page><title>{escape(title)}</title>")
        for year, text in (history if isinstance(history, dict) else {2007: history}).items():
            parts.append(
                f"<revision><timestamp>{year}-06-01T12:00:00Z</timestamp>"
                f"<contributor><ip>127.0.0.1</ip></contributor><text>{escape(text)}</text></revision>"
            )
        parts.append("</page>")
    return "\n".join([*parts, "</mediawiki>"])
