package settings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/testenv"
)

func load(t *testing.T, content string, environ ...string) (settings.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := settings.ReadFile(path)
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Load(environ, file)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "WEATHERWAKE_MAX_CALLS_PER_DAY=7\nWEATHERWAKE_DATA_DIR=C:\\new\\data\nWEATHERWAKE_WEBHOOK_SECRET=a+b/c==\n"
	want, err := load(t, clean)
	if err != nil || want.MaxCallsPerDay != 7 || want.DataDir != `C:\new\data` || want.WebhookSecret != "a+b/c==" {
		t.Fatalf("got %+v, %v", want, err)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, content := range map[string]string{
		"CRLF":                     crlf,
		"Notepad's mark":           "\ufeff" + crlf,
		"PowerShell's UTF-16":      utf16,
		"no last newline":          strings.TrimSpace(clean),
		"blank lines and comments": "\n# caf\xe9\n \n" + strings.ReplaceAll(clean, "\n", "  # why\n\n"),
		"export, spaces, quotes":   "export WEATHERWAKE_MAX_CALLS_PER_DAY = 7 \nWEATHERWAKE_DATA_DIR='C:\\new\\data'\n\tWEATHERWAKE_WEBHOOK_SECRET=\"a+b/c== \"",
	} {
		got, err := load(t, content)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABadLineIsNamedButNotQuoted(t *testing.T) {
	for _, line := range []string{"sesame\n", "sesame", "A='sesame\n", "A sesame!\nB=1\n"} {
		if _, err := load(t, "A=1\n"+line); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: got %v", line, err)
		}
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
