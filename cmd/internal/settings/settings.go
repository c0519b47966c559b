// Package settings reads the programs' settings from the environment and from
// an env file.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Settings are all optional. An empty variable counts as unset.
type Settings struct {
	DataDir        string `env:"WEATHERWAKE_DATA_DIR"`
	DatabaseURL    string `env:"WEATHERWAKE_DATABASE_URL"`
	DatabaseSchema string `env:"WEATHERWAKE_DATABASE_SCHEMA"`

	WebhookURL    string `env:"WEATHERWAKE_WEBHOOK_URL"`
	WebhookSecret string `env:"WEATHERWAKE_WEBHOOK_SECRET"`
	Retry         string `env:"WEATHERWAKE_RETRY"`
	Digest        string `env:"WEATHERWAKE_DIGEST"`

	MaxCallsPerDay     int `env:"WEATHERWAKE_MAX_CALLS_PER_DAY" envDefault:"200"`
	MaxLookupsPerDay   int `env:"WEATHERWAKE_MAX_LOOKUPS_PER_DAY" envDefault:"1000"`
	MaxPending         int `env:"WEATHERWAKE_MAX_PENDING" envDefault:"100000"`
	MaxPendingPerOwner int `env:"WEATHERWAKE_MAX_PENDING_PER_OWNER"`
	MaxCallsPerOwner   int `env:"WEATHERWAKE_MAX_CALLS_PER_OWNER"`
	MaxLookupsPerOwner int `env:"WEATHERWAKE_MAX_LOOKUPS_PER_OWNER"`
	RetentionDays      int `env:"WEATHERWAKE_RETENTION_DAYS" envDefault:"30"`

	Sources      string `env:"WEATHERWAKE_SOURCES" envDefault:"nws,google,open-meteo,met-norway"`
	SourceLimits string `env:"WEATHERWAKE_SOURCE_LIMITS"`
	GoogleKey    string `env:"GOOGLE_MAPS_API_KEY"`
	OpenMeteoKey string `env:"OPEN_METEO_API_KEY"`
	Contact      string `env:"WEATHERWAKE_CONTACT"`
	NWSURL       string `env:"WEATHERWAKE_NWS_URL"`
	GoogleURL    string `env:"WEATHERWAKE_GOOGLE_URL"`
	OpenMeteoURL string `env:"WEATHERWAKE_OPEN_METEO_URL"`
	METNorwayURL string `env:"WEATHERWAKE_MET_NORWAY_URL"`
	Calibration  string `env:"WEATHERWAKE_CALIBRATION"`

	OpenMeteoModels string `env:"WEATHERWAKE_OPEN_METEO_MODELS"`

	Observations string `env:"WEATHERWAKE_OBSERVATIONS"`
	METARURL     string `env:"WEATHERWAKE_METAR_URL"`
	IEMURL       string `env:"WEATHERWAKE_IEM_URL"`

	HTTPToken     string `env:"WEATHERWAKE_HTTP_TOKEN"`
	OwnerTokens   string `env:"WEATHERWAKE_OWNER_TOKENS"`
	StationTokens string `env:"WEATHERWAKE_STATION_TOKENS"`
	HTTPHosts     string `env:"WEATHERWAKE_HTTP_HOSTS"`

	CalendarToken       string `env:"WEATHERWAKE_CALENDAR_TOKEN"`
	OwnerCalendarTokens string `env:"WEATHERWAKE_OWNER_CALENDAR_TOKENS"`

	ResumeURL       string `env:"WEATHERWAKE_RESUME_URL"`
	ResumeKey       string `env:"WEATHERWAKE_RESUME_KEY"`
	ResumeNamespace string `env:"WEATHERWAKE_RESUME_NAMESPACE"`
	ResumeName      string `env:"WEATHERWAKE_RESUME_NAME"`

	LogLevel  slog.Level `env:"WEATHERWAKE_LOG_LEVEL" envDefault:"info"`
	LogFormat string     `env:"WEATHERWAKE_LOG_FORMAT" envDefault:"text"`

	// Targets come from WEATHERWAKE_TARGET_<NAME> and WEATHERWAKE_WEBHOOK_URL.
	Targets []Target

	// Unknown lists the WEATHERWAKE_ variables that are set, but mean nothing.
	Unknown []string
}

// Load reads the environment, given as "NAME=value", over the variables of a
// file, given as [ReadFile] returns them.
func Load(environ []string, file map[string]string) (Settings, error) {
	vars := map[string]string{}
	for _, layer := range []map[string]string{file, env.ToMap(environ)} {
		set, err := normalise(layer)
		if err != nil {
			return Settings{}, err
		}
		maps.Copy(vars, set)
	}
	s, err := env.ParseAsWithOptions[Settings](env.Options{Environment: vars})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		field, _ := reflect.TypeFor[Settings]().FieldByName(bad.Name)
		name, want := field.Tag.Get("env"), "a whole number with no separators"
		if bad.Name == "LogLevel" {
			want = "debug, info, warn or error"
		}
		return s, fmt.Errorf("%s is %s; it must be %s", name, strconv.Quote(vars[name]), want)
	} else if err != nil {
		return s, err
	}
	s.Observations = strings.ToLower(s.Observations)
	s.Retry, s.LogFormat = strings.ToLower(s.Retry), strings.ToLower(s.LogFormat)
	if s.Targets, err = readTargets(vars); err != nil {
		return s, err
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		testing := name == "WEATHERWAKE_LIVE" || strings.HasPrefix(name, "WEATHERWAKE_TEST_")
		if strings.Contains(strings.ToUpper(name), "WEATHERWAKE_") && !testing && !slices.Contains(Names(), name) && !s.setsTarget(name) {
			s.Unknown = append(s.Unknown, name)
		}
	}
	return s, s.check()
}

// Names lists the variables that Load reads.
func Names() (names []string) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		if name := field.Tag.Get("env"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (s Settings) check() error {
	const maxRetentionDays = 36500
	switch {
	case s.MaxCallsPerDay < 0:
		return errors.New("WEATHERWAKE_MAX_CALLS_PER_DAY must be 0 or more")
	case s.MaxLookupsPerDay < 0:
		return errors.New("WEATHERWAKE_MAX_LOOKUPS_PER_DAY must be 0 or more")
	case s.MaxPending < 1:
		return errors.New("WEATHERWAKE_MAX_PENDING must be 1 or more")
	case s.MaxPendingPerOwner < 0:
		return errors.New("WEATHERWAKE_MAX_PENDING_PER_OWNER must be 1 or more, or 0 for no cap")
	case s.MaxCallsPerOwner < 0:
		return errors.New("WEATHERWAKE_MAX_CALLS_PER_OWNER must be 1 or more, or 0 for no cap")
	case s.MaxLookupsPerOwner < 0:
		return errors.New("WEATHERWAKE_MAX_LOOKUPS_PER_OWNER must be 1 or more, or 0 for half of the day's")
	case s.RetentionDays < 1 || s.RetentionDays > maxRetentionDays:
		return fmt.Errorf("WEATHERWAKE_RETENTION_DAYS must be from 1 to %d", maxRetentionDays)
	case s.Retry != "" && s.Retry != "standard":
		return fmt.Errorf(`WEATHERWAKE_RETRY is %q; it must be "standard" or unset`, s.Retry)
	case !slices.Contains([]string{"", "on", "metar", "off"}, s.Observations):
		return fmt.Errorf(`WEATHERWAKE_OBSERVATIONS is %q; it must be "on" or "off"`, s.Observations)
	case s.LogFormat != "text" && s.LogFormat != "json":
		return fmt.Errorf(`WEATHERWAKE_LOG_FORMAT is %q; it must be "text" or "json"`, s.LogFormat)
	}
	_, err := s.Stations() // which checks all the other tokens too
	return err
}

// IsCredential reports whether a variable holds a token or a signing secret, or
// defines a named target, whose address is a credential too.
func IsCredential(name string) bool {
	return isTargetSetting(name) || slices.Contains([]string{
		webhookSecret, "WEATHERWAKE_RESUME_KEY", "WEATHERWAKE_HTTP_TOKEN", "WEATHERWAKE_OWNER_TOKENS",
		"WEATHERWAKE_CALENDAR_TOKEN", "WEATHERWAKE_OWNER_CALENDAR_TOKENS", "WEATHERWAKE_STATION_TOKENS",
	}, name)
}

// DataPath returns the absolute path of a file in the data folder.
//
// The default folder depends on the home folder alone. MCP clients pass their
// servers little of the environment, and server and worker must agree.
func (s Settings) DataPath(name string) (string, error) {
	dir, err := Path(cmp.Or(s.DataDir, "~/.weatherwake"))
	if err != nil {
		return "", fmt.Errorf("%w; set WEATHERWAKE_DATA_DIR", err)
	}
	return filepath.Abs(filepath.Join(dir, name))
}

// Path replaces a leading ~ with the home folder, as no shell does that for an
// MCP client or an env file.
func Path(path string) (string, error) {
	rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/")
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

// List splits a setting at commas and spaces, in lower case.
func List(value string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
}
