package settings

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/caarlos0/env/v11"
	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 256 << 10

// unset stands in for a variable that nothing sets. No text file holds it.
const unset = "\x00"

var (
	reference = regexp.MustCompile(`\$\{?([A-Z0-9_]+)`)
	// The parser would take a comment for an empty value, and keep all but the last of two.
	trailingComment = regexp.MustCompile(`(?m)^([^\n#'"]*=[^\n'"]*?)[ \t]#.*$`)
	lineBreaks      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// ReadFile returns the variables in an env file, whose values may refer to
// earlier ones and to the environment.
func ReadFile(path string, environ []string) (map[string]string, error) {
	path, err := Path(path)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(f, maxFileBytes+1), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is too large for an env file; the limit is %d KiB", path, maxFileBytes>>10)
	}
	text := trailingComment.ReplaceAllString(lineBreaks.Replace(string(data)), "$1")
	vars, ok := parse(text, env.ToMap(environ))
	if !ok {
		// The parser's own error quotes the file, secrets and all.
		return nil, fmt.Errorf("%s, line %d: expected NAME=value, a comment or a blank line", path, firstBadLine(text))
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if strings.Contains(vars[name], unset) && (isTargetSetting(name) || slices.Contains(Names(), name)) {
			return nil, fmt.Errorf("%s: %s refers with $ to a variable that is not set; "+
				"if the $ is part of the value, put the value in single quotes", path, name)
		}
	}
	// Server and worker must find the same files, wherever each is started.
	for _, name := range []string{"WEATHERWAKE_DATA_DIR", "WEATHERWAKE_CALIBRATION"} {
		if value := strings.TrimSpace(vars[name]); value != "" && !filepath.IsAbs(value) && value[0] != '~' {
			vars[name] = filepath.Join(filepath.Dir(path), value)
		}
	}
	return vars, nil
}

// parse reads text with the environment in scope. The parser knows only the file's
// own names, so each name that is referred to is first defined as a marker.
func parse(text string, environ map[string]string) (vars map[string]string, ok bool) {
	var markers strings.Builder
	var values []string
	marker := func(name string) string { return unset + name + unset }
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		name := match[1]
		fmt.Fprintf(&markers, "%s='%s'\n", name, marker(name))
		if value, set := environ[name]; set {
			values = append(values, marker(name), value)
		}
	}
	vars, err := godotenv.Unmarshal(markers.String() + text)
	maps.DeleteFunc(vars, func(name, value string) bool { return value == marker(name) })
	fill := strings.NewReplacer(values...)
	for name, value := range vars {
		vars[name] = fill.Replace(value)
	}
	_, nameless := vars[""]
	return vars, err == nil && !nameless
}

// firstBadLine returns the first line that no further lines make whole.
func firstBadLine(text string) int {
	const longestValue = 100 // lines
	bad, entry, number := 1, "", 0
	for line := range strings.Lines(text) {
		number, entry = number+1, entry+line
		if _, ok := parse(entry, nil); ok {
			bad, entry = number+1, ""
		} else if number-bad > longestValue {
			break
		}
	}
	return bad
}
