package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

func load(t *testing.T, content string, environ ...string) (settings.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := settings.ReadFile(path, environ)
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Load(environ, file)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "WEATHERWAKE_MAX_CALLS_PER_DAY=7\nWEATHERWAKE_CONTACT=C:\\new\\data\nWEATHERWAKE_WEBHOOK_SECRET=a+b/c==\n"
	want, err := load(t, clean)
	if err != nil || want.MaxCallsPerDay != 7 || want.Contact != `C:\new\data` || want.WebhookSecret != "a+b/c==" {
		t.Fatalf("got %+v, %v", want, err)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, content := range map[string]string{
		"CRLF":                        crlf,
		"Notepad's mark":              "\ufeff" + crlf,
		"PowerShell's UTF-16":         utf16,
		"CR alone":                    "# settings\r" + strings.ReplaceAll(clean, "\n", "\r"),
		"comments on values and none": "WEATHERWAKE_DATA_DIR= # it's the default\n" + strings.ReplaceAll(clean, "\n", " # see #2\n"),
		"no last newline":             strings.TrimSpace(clean),
		"blank lines and comments":    "\n# caf\xe9\n \n" + strings.ReplaceAll(clean, "\n", "  # why\n\n"),
		"export, spaces, quotes":      "export WEATHERWAKE_MAX_CALLS_PER_DAY = 7 \nWEATHERWAKE_CONTACT='C:\\new\\data'\n\tWEATHERWAKE_WEBHOOK_SECRET=\"a+b/c== \"",
	} {
		got, err := load(t, content)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABadLineIsNamedButNotQuoted(t *testing.T) {
	for _, line := range []string{"sesame\n", "sesame", "A='sesame\n", "A sesame!\nB=1\n"} {
		if _, err := load(t, "A='1\n2'\n"+line); err == nil || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestReferences(t *testing.T) {
	const refused = ""
	for value, want := range map[string]string{
		"$OUTER/a": "it's $X/a", `"${OUTER}${INNER}"`: "it's $Xin", "'$OUTER'": "$OUTER", `a\$B`: "a$B", "a$b#c": "a$b#c",
		"k$ESAME": refused, "${ESAME}": refused,
	} {
		s, err := load(t, "INNER=in\nNOT_OURS=$ABSENT\nWEATHERWAKE_HTTP_TOKEN="+value, "OUTER=it's $X")
		if s.HTTPToken != want || (err != nil) != (want == refused) || strings.Contains(fmt.Sprint(err), "ESAME") {
			t.Errorf("%s: got %q, %v", value, s.HTTPToken, err)
		}
	}
}

func TestAPathInAFileIsRelativeToThatFile(t *testing.T) {
	s, err := load(t, "WEATHERWAKE_DATA_DIR=data", "WEATHERWAKE_CALIBRATION=c.json")
	if _, beside := os.Stat(filepath.Join(filepath.Dir(s.DataDir), ".env")); err != nil || beside != nil || s.Calibration != "c.json" {
		t.Errorf("got %q and %q, %v", s.DataDir, s.Calibration, err)
	}
}

func TestTheEnvironmentWinsUnlessItIsEmpty(t *testing.T) {
	s, err := load(t, "WEATHERWAKE_CONTACT=file\nGOOGLE_MAPS_API_KEY=file\nWEATHERWAKE_MAX_PENDING=", "WEATHERWAKE_CONTACT=env", "GOOGLE_MAPS_API_KEY=")
	if err != nil || s.Contact != "env" || s.GoogleKey != "file" || s.MaxPending != 100_000 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestDataPath(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for dir, want := range map[string]string{"": ".weatherwake/f", "~": "f", "~/wakes": "wakes/f", home: "f"} {
		if got, err := (settings.Settings{DataDir: dir}).DataPath("f"); err != nil || got != filepath.Join(home, want) {
			t.Errorf("%q: got %s, %v", dir, got, err)
		}
	}
	if _, err := settings.ReadFile("~/absent", nil); !strings.Contains(fmt.Sprint(err), filepath.Join(home, "absent")) {
		t.Errorf("an env file in the home folder: %v", err)
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	for _, file := range []string{".env.example", "docs/settings.md"} {
		text, err := os.ReadFile(filepath.Join(testenv.Root(t), file))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range settings.Names() {
			if !strings.Contains(string(text), name) {
				t.Errorf("%s lacks %s", file, name)
			}
		}
	}
}
