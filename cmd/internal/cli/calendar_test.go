package cli_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestACalendarTokenReadsTheCalendarAndNothingElse(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame", "WEATHERWAKE_OWNER_TOKENS=al:al-all",
		"WEATHERWAKE_CALENDAR_TOKEN=read+all", "WEATHERWAKE_OWNER_CALENDAR_TOKENS=al:al-reads")
	api := s.serve("serve --http 127.0.0.1:0")
	for label, token := range map[string]string{"Roof": "sesame", "Lift": "al-all"} {
		body := `{"location":{"latitude":1,"longitude":2},"source":"synthetic","rules":["precip_mm <= 0"],"label":"` + label + `","tags":["` + label + `"]}`
		if status, reply := request(t, http.MethodPost, api+"/v1/wakes", body, "Authorization: Bearer "+token); status != http.StatusCreated {
			t.Fatalf("registering: %d %s", status, reply)
		}
	}
	s.expect("worker --once", 0, "events 2")
	worker := s.serve("worker --http 127.0.0.1:0")

	for _, tc := range []struct{ query, token, want string }{
		{"token=read+all", "", "Lift Roof"},
		{"token=read%2Ball&tag=Roof", "", "Roof"},
		{"token=read+all&owner=al", "", "Lift"},
		{"token=al-reads", "", "Lift"},
		{"token=al-reads&tag=Roof", "", ""},
		{"", "sesame", "Lift Roof"},
		{"", "al-all", "Lift"},
		{"", "", "refused"},
		{"token=", "", "refused"},
		{"token=sesame", "", "refused"}, // an address is no place for a token that can write
	} {
		for _, server := range []string{api, worker} {
			status, feed := request(t, http.MethodGet, server+"/calendar.ics?"+tc.query, "", "Authorization: Bearer "+tc.token)
			var got []string
			for _, label := range []string{"Lift", "Roof"} {
				if strings.Contains(feed, "SUMMARY:"+label) {
					got = append(got, label)
				}
			}
			if status != http.StatusOK {
				got = append(got, "refused")
			}
			if strings.Join(got, " ") != tc.want {
				t.Errorf("%+v: got %d with %q", tc, status, got)
			}
		}
	}
	for _, url := range []string{api + "/v1/wakes", api + "/mcp", worker + "/", worker + "/metrics"} {
		if status, _ := request(t, http.MethodGet, url+"?token=read%2Ball", "", "Authorization: Bearer read+all"); status != http.StatusUnauthorized {
			t.Errorf("the calendar's token got %d from %s", status, url)
		}
	}
}

func TestACalendarTokenIsRequiredOnceItIsSet(t *testing.T) {
	for setting, want := range map[string]int{"WEATHERWAKE_CALENDAR_TOKEN=": http.StatusOK, "WEATHERWAKE_CALENDAR_TOKEN=read": http.StatusUnauthorized} {
		if status, _ := request(t, http.MethodGet, newShell(t, setting).serve("serve --http 127.0.0.1:0")+"/calendar.ics", ""); status != want {
			t.Errorf("%s: got %d, want %d", setting, status, want)
		}
	}
	newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame", "WEATHERWAKE_OWNER_CALENDAR_TOKENS=al:sesame").expect("list", 2, "tokens of its own")
}
