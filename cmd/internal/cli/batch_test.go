package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/wake"
)

const (
	cleanSheet = `label,latitude,longitude,key,rules,for_hours,watch,tags
Yard,35.78,-78.64,yard,"wind_gust_kmh < 30; weekday in MON,TUE",3,true,north
=Port,34.2,-77.95,port,,,,
`
	fromSheet = `register --from - --source synthetic --rule 'precip_mm <= 0' --for-hours 2 --tag may`
)

// exportOf loads a sheet into an empty store, and exports it without the ids.
func exportOf(t *testing.T, sheet string) string {
	t.Helper()
	s := newShell(t)
	s.stdin = sheet
	s.expect(fromSheet, 0)
	var rows strings.Builder
	for line := range strings.Lines(s.expect("list --csv", 0)) {
		_, rest, _ := strings.Cut(line, ",")
		rows.WriteString(rest)
	}
	return rows.String()
}

func TestASheetAsPeopleSaveItGivesTheSameWakes(t *testing.T) {
	want := exportOf(t, cleanSheet)
	for _, part := range []string{",'=Port,", ",34.2,-77.95,precip_mm <= 0,", `"wind_gust_kmh < 30; weekday in MON,TUE",`, "may; north"} {
		if !strings.Contains(want, part) {
			t.Errorf("the export lacks %s:\n%s", part, want)
		}
	}
	for name, sheet := range map[string]string{
		"semicolons and decimal commas": "label;latitude;longitude;key;rules;for_hours;watch;tags\n" +
			"Yard;35,78;-78,64;yard;\"wind_gust_kmh < 30; weekday in MON,TUE\";3,0;true;north\n=Port;34,2;-77,95;port;;;;\n",
		"a byte-order mark and CRLF": "\ufeff" + strings.ReplaceAll(cleanSheet, "\n", "\r\n"),
		"a title and empty rows":     "Sites for May,,,,,,,\n\n" + strings.Replace(cleanSheet, "\n=", "\n,,,,,,,\n\n=", 1),
		"other headings": "Site, LAT,Lon,Idempotency Key,Rule 1,Rule 2,For Hours,Watch,Tag,Remarks\n" +
			"Yard, 35.78,−78.64,yard,WIND_GUST_KMH &lt; 30,weekday in mon..tue,3,YES,north,ask Ann\n'=Port,34.2,-77.95,port\n",
	} {
		if diff := cmp.Diff(want, exportOf(t, sheet)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestASheetIsLoadedOnceExportedAndCancelled(t *testing.T) {
	s := newShell(t)
	s.expect("register "+lift, 0)
	s.stdin = cleanSheet
	s.expect(fromSheet, 0, "Registered 2. Already there: 0.")
	s.expect(fromSheet, 0, "Registered 0. Already there: 2.")
	s.stdin = "lat,lng,key,Client,# rain gauge\n1,2,yard2,Acme,yes"
	s.expect("windows --from - --source synthetic --rule 'precip_mm <= 0'", 0, "were not read: Client")
	s.stdin = cleanSheet + "New,10,10,new,,,,\n"
	s.expect(fromSheet+" --confirmations 2", 2, `row 2, column "key"`, "confirmations is 1, not 2")

	s.stdin = s.expect("list --csv --key yard", 0)
	s.expect("register --from -", 2, "whose within_hours is 48, not the expires_at 2027-")

	other := newShell(t)
	other.stdin = s.expect("list --csv", 0)
	other.expect("register --from -", 0, "Registered 3.")
	mine, theirs := value[wake.Page](s, "list").Items, value[wake.Page](other, "list").Items
	for i, k := range mine {
		if copied := theirs[len(mine)-1-i]; !cmp.Equal(k.Condition, copied.Condition) || k.Label != copied.Label || k.Key != copied.Key {
			t.Errorf("%+v came back as %+v", k, copied)
		}
	}

	s.expect("cancel --tag ''", 2, "not blank")
	for _, line := range []string{"list --tag ''", "list --csv --key ' '", "outcomes --tag ''"} {
		s.expect(line, 2, "is blank")
	}
	s.expect("cancel --tag may", 0, "Cancelled: 2")
	if left := value[wake.Page](s, "list --status pending").Items; len(left) != 1 {
		t.Errorf("%d wakes are left, want the one with no tag", len(left))
	}
}

func TestARowsRulesReplaceTheRuleFlagAndAddToTheRecipe(t *testing.T) {
	s := newShell(t)
	const flags = " --source synthetic --recipe frost --rule "
	s.stdin = "lat,lng,rules\n1,2,precip_mm <= 0\n1,2,\n"
	rows := value[wake.Page](s, "register --from -"+flags+"'wind_gust_kmh < 30'").Items
	for i, rule := range []string{"'precip_mm <= 0'", "'wind_gust_kmh < 30'"} {
		want := value[wake.Wake](s, "register --lat 1 --lng 2"+flags+rule).Condition.Rules
		if got := rows[i].Condition.Rules; len(got) < 2 || !cmp.Equal(got, want) {
			t.Errorf("row %d has the rules %q, want %q", i+2, got, want)
		}
	}
}

func TestASheetsRepeatedWarningIsShownOnce(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_MAX_CALLS_PER_DAY=10")
	s.stdin = "lat,lng\n1,1\n2,2\n3,3\n4,4\n5,5\n"
	if out := s.expect(fromSheet, 0, "5 live sites", "Wakes with such a warning: 5."); strings.Count(out, "does not fit") != 1 {
		t.Errorf("want one warning on the budget:\n%s", out)
	}
}

func TestABadSheetStoresNothingAndNamesTheCause(t *testing.T) {
	s := newShell(t)
	const good = "lat,lng,key,for_hours,rule\n1,2,a,,\n"
	for sheet, wants := range map[string][]string{
		good + "95,2,b,,\n1,2,c,1.5,\n1,2,a,,\n1,2,d,,gusts < 3\n1,2,e,200,": {
			`row 3, column "lat" or "lng"`, `row 4, column "for_hours": "1.5": expected a whole number`,
			`row 5, column "key": row 2 has the same key`, `row 6, column "rule"`, "did you mean wind_gust_kmh?", `row 7, column "for_hours": is 200`,
		},
		good + "35,78,-78,64,b,1,":                    {"line 3 has 6 cells"},
		good + `"35,779",2`:                           {"row 3", "thousands or a decimal"},
		"lat,lng,for_hour\n1,2,3":                     {"did you mean for_hours?"},
		"lat,lng,duration\n1,2,3":                     {"the columns are", "for_hours"},
		"lat,lng,Max wind\n1,2,3":                     {`column "Max wind" is no field`},
		"lat,lng,latitude\n1,2,3":                     {"both give latitude"},
		"lat,lng,expires_at\n1,2,03/04/2027":          {`row 2, column "expires_at"`, "year first"},
		"client,crew\na,b":                            {"latitude and longitude, location_id or place"},
		"lat,lng\n":                                   {"no rows"},
		"lat,lng\n" + strings.Repeat("1,2\n", 10_001): {"over 10000 rows"},
		"lat,lng\n" + strings.Repeat("x,2\n", 25):     {"and 5 more rows"},
	} {
		s.stdin = sheet
		s.expect(fromSheet, 2, wants...)
	}
	s.expect("list", 0, "No wakes.")
}

func TestWindowsDrawsSitesAgainstHours(t *testing.T) {
	s := newShell(t)
	const ask = `windows --rule 'wind_gust_kmh < 30' --for-hours 3 --within-hours 24 `
	out := s.expect(ask+"--source synthetic --site Yard=35.78,-78.64 --site 34.2,-77.95", 0, "1 Yard: Mon 1 Mar 20:00 UTC", "that some window comes")
	if row := fmt.Sprintf("%-44s. . . .\n", "34.2,-77.95"); !strings.Contains(out, strings.Replace(row, ". . . .", "x x x x x x x x x x . . . .", 1)) {
		t.Errorf("no row for the second site:\n%s", out)
	}
	s.stdin = "label,lat,lng,source\nOslo,59.9,10.7,nws\nYard,35.78,-78.64,synthetic\nBergen,60.4,5.3,met-norway\n"
	if found := value[wake.Windows](s, ask+"--from - --order Likeliest"); len(found.Items) != 1 || found.Sites[0].Error == "" || found.Sites[2].Error == "" {
		t.Errorf("got %+v", found)
	}
	s.expect(ask+"--from -", 0, "Oslo No forecast")
	s.expect(ask+"--site Yard", 2, "LABEL=LAT,LNG")
	s.expect(ask+"--site 1,2 --label Yard", 2, "[label site]")
	s.expect(ask+"--site 1,2 --order best", 2, "soonest or likeliest")
	s.expect("list", 0, "No wakes.")
}

func TestARecipeIsAStartingPoint(t *testing.T) {
	s := newShell(t)
	s.expect("recipes", 0, "crane-lift", "frost-warning", "not safety limits")
	s.expect("recipes warning", 2, "does not name one recipe")
	s.expect("metrics", 0, "wind_gust_kmh", "wind_gust_mph", "open-meteo", "Local date", "SEVERE, EXTREME. From nws, google.")
	got := value[wake.Wake](s, `register --lat 1 --lng 2 --source synthetic --recipe Roofing --rule 'visibility_km > 1' --for-hours 4 --watch=false --expires-at 2027-03-04T00:00:00Z`).Condition
	if got.ForHours != 4 || got.Watch || got.LeadHours != 36 || got.ExpiresAt.Day() != 4 || got.Rules[0] != "wind_speed_kmh < 27" || got.Rules[len(got.Rules)-1] != "visibility_km > 1" {
		t.Errorf("got %+v", got)
	}
}

func TestATimeOnAnotherDayHasItsDateAndZone(t *testing.T) {
	newShell(t).expect("preview --lat 1 --lng 2 --source synthetic --rule 'wind_gust_kmh < 30' --for-hours 3 --not-before 2027-03-05T12:00:00Z --within-hours 168", 0,
		"Window Fri 5 Mar 20:00 UTC to Fri 23:00, clear until Sat 6 Mar 11:00 UTC", "Any window")
}
