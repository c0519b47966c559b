package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
)

func TestTargets(t *testing.T) {
	s, err := load(t, `
WEATHERWAKE_WEBHOOK_URL=https://example.com/a
WEATHERWAKE_WEBHOOK_SECRET=shared
WEATHERWAKE_TARGET_phone=from-the-file
WEATHERWAKE_TARGET_Site_2=smtp://u:p@example.com?from=a@example.com&to=b@example.com # the office
WEATHERWAKE_TARGET_SITE_2_secret=own
WEATHERWAKE_TARGET_Site_2_owners= Acme Ltd, birch,
WEATHERWAKE_TARGET_SITE_OWNERS=https://example.com/b
WEATHERWAKE_TARGET_EMPTY=
WEATHERWAKE_TARGET_MISSPELT_SECRET=x
`, "WEATHERWAKE_TARGET_PHONE= ntfy+https://example.com/t ")
	want := []settings.Target{
		{Name: "default", URL: "https://example.com/a", Secret: "shared", URLSetting: "WEATHERWAKE_WEBHOOK_URL", SecretSetting: "WEATHERWAKE_WEBHOOK_SECRET"},
		{Name: "phone", URL: "ntfy+https://example.com/t", Secret: "shared", URLSetting: "WEATHERWAKE_TARGET_PHONE", SecretSetting: "WEATHERWAKE_WEBHOOK_SECRET"},
		{Name: "site_2", URL: "smtp://u:p@example.com?from=a@example.com&to=b@example.com", Secret: "own", URLSetting: "WEATHERWAKE_TARGET_SITE_2", SecretSetting: "WEATHERWAKE_TARGET_SITE_2_SECRET"},
		{Name: "site_owners", URL: "https://example.com/b", Secret: "shared", URLSetting: "WEATHERWAKE_TARGET_SITE_OWNERS", SecretSetting: "WEATHERWAKE_WEBHOOK_SECRET"},
	}
	want[2].Owners = []string{"Acme Ltd", "birch"}
	for i := range want {
		want[i].OwnersSetting = "WEATHERWAKE_TARGET_" + strings.ToUpper(want[i].Name) + "_OWNERS"
	}
	if diff := cmp.Diff(want, s.Targets) + cmp.Diff([]string{"WEATHERWAKE_TARGET_MISSPELT_SECRET"}, s.Unknown); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestBadTargetSettings(t *testing.T) {
	for file, want := range map[string]string{
		"WEATHERWAKE_TARGET_A=hush1\nWEATHERWAKE_TARGET_a=hush2":        "set twice",
		"WEATHERWAKE_WEBHOOK_URL=hush\nWEATHERWAKE_TARGET_default=hush": "both set the target named default",
		"WEATHERWAKE_TARGET_=hush":                                      "must end in a name",
		"WEATHERWAKE_TARGET_A.B=hush":                                   "must end in a name",
		"WEATHERWAKE_TARGET_MAIL=smtp://me:hush$ABSENT@example.com":     "single quotes",
	} {
		if _, err := load(t, file); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
