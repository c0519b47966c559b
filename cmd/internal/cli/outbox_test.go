package cli_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
)

const dueNow = lift + "--lead-hours 24 --watch=false "

func TestARetiredTargetsEventsCanBeDiscarded(t *testing.T) {
	refusing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(refusing.Close)
	s := newShell(t, "WEATHERWAKE_TARGET_OLD=ntfy+"+refusing.URL+"/t", "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address)
	var ids []string
	for range 3 {
		ids = append(ids, value[wake.Wake](s, "register --notify old,phone "+dueNow).ID)
	}
	s.expect("worker --once", 1, "delivered 3, not delivered 3")

	s.expect("discard", 2, "is required")
	s.expect("discard '' --target old", 2, "blank")
	s.expect("discard "+ids[0], 0, "Discarded: 1")
	url := s.serve("serve --http 127.0.0.1:0") + "/v1/discards"
	if _, reply := request(t, http.MethodPost, url, `{"id":"`+ids[1]+`"}`); reply != `{"discarded":1}`+"\n" {
		t.Errorf("over HTTP: %s", reply)
	}
	s.expect("discard --target OLD", 0, "Discarded: 1")
	s.expect("redeliver "+ids[0], 0, "Queued again: 0")
	s.expect("doctor --offline", 0, "events waiting: 0")
	for _, id := range ids {
		if d := value[wake.Wake](s, "status "+id).Delivery; d.Status != "discarded" || d.Events[1].Status != "delivered" {
			t.Errorf("got %+v", d)
		}
	}

	s.clock.Advance(31 * 24 * time.Hour)
	s.expect("worker --once", 0)
	s.expect("status "+ids[0], 2, "no such wake")
}

func TestARenamedTargetsEventsCanBeSentOn(t *testing.T) {
	p, s := newPhone(t), newShell(t)
	s.env = append(s.env, "WEATHERWAKE_TARGET_OLD="+p.address)
	settled, live := value[wake.Wake](s, "register "+dueNow).ID, value[wake.Wake](s, "register "+dueNow+"--repeat").ID

	s.env[len(s.env)-1] = "WEATHERWAKE_TARGET_NEW=" + p.address
	s.expect("worker --once", 0, "events 2, delivered 0")
	s.expect("doctor --offline", 1, "old is missing, for live wakes: 1, and waiting events: 2")
	s.expect("redeliver "+settled+" --notify nwe", 2, "the targets are new")
	s.expect("update "+live+" --notify new", 0)
	s.expect("redeliver --target old --notify new", 0, "Queued again: 1")
	s.expect("worker --once", 0, "delivered 2,")
	s.expect("doctor --offline", 0)
	if d := value[wake.Wake](s, "status "+settled).Delivery; d.Status != wake.DeliveryDone {
		t.Errorf("got %+v", d)
	}
}

func TestABackupUnderLoadHasEveryAcknowledgedWake(t *testing.T) {
	s, dir := newShell(t, "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address), filepath.Join(t.TempDir(), "new", "copy")
	s.expect("backup "+dir, 1, "holds no store")
	s.expect("receiver jobs", 0)
	url := s.serve("serve --with-worker --http 127.0.0.1:0") + "/v1/wakes"

	acknowledged, loaded := make(chan string, 1<<16), make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	busy := sync.OnceFunc(func() { close(loaded) })
	for range 4 {
		load.Go(func() {
			defer busy()
			for ctx.Err() == nil {
				var w wake.Wake
				if status, reply := request(t, http.MethodPost, url, "{"+calmJSON+"}"); status != 201 || json.Unmarshal([]byte(reply), &w) != nil {
					t.Errorf("%d %s", status, reply)
					return
				}
				if acknowledged <- w.ID; len(acknowledged) > 100 {
					busy()
				}
			}
		})
	}
	<-loaded
	before := len(acknowledged)
	s.expect("backup "+dir, 0, "Copied weatherwake.db and receiver.db")
	stop()
	load.Wait()
	s.expect("backup "+dir, 2, "name a new folder")

	restored := newShell(t, "WEATHERWAKE_DATA_DIR="+dir, "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address)
	restored.expect("doctor --offline", 0, "ok store")
	restored.expect("receiver jobs", 0)
	all := restored.expect("list --csv", 0)
	for range before {
		if id := <-acknowledged; !strings.Contains(all, id) {
			t.Errorf("%s is not in the backup", id)
		}
	}
	newShell(t, "WEATHERWAKE_DATABASE_URL=postgres://127.0.0.1/x").expect("backup "+dir, 2, "pg_dump")
}

func TestWindowsAsCSV(t *testing.T) {
	out := newShell(t).expect("windows --csv --site @Yard=35.78,-78.64 --site Port=34.23,-77.95 --source synthetic --timezone Europe/Berlin "+
		"--rule 'wind_gust_kmh < 30' --for-hours 4 --within-hours 120", 0)
	rows := orPanic(csv.NewReader(strings.NewReader(out)).ReadAll())
	if want := []string{"2027-03-01 21:00", "2027-03-02 01:00", "2027-03-02 12:00", "Europe/Berlin"}; len(rows) != 11 || !slices.Equal(rows[1][1:5], want) || !strings.Contains(out, "\n'@Yard,") {
		t.Errorf("got\n%s", out)
	}
	newShell(t).expect("windows --csv "+lift+"--rule 'wind_gust_kmh < 1'", 0, "No window in sight")
}

func TestAnOlderStoreIsCopiedBeforeItIsMigrated(t *testing.T) {
	dir, released := t.TempDir(), orPanic(os.ReadFile(filepath.Join(testenv.Root(t), "wake/testdata/v2.db")))
	orPanic(0, os.WriteFile(filepath.Join(dir, "weatherwake.db"), released, 0o600))
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+dir)
	s.expect("backup "+t.TempDir(), 0) // which migrates nothing
	_, _, said := s.run("list")
	_, path, _ := strings.Cut(strings.TrimSuffix(said, ".\n"), "A copy from before is in ")
	if _, err := os.Stat(path); err != nil {
		t.Errorf("it said %q: %v", said, err)
	}
	if _, _, said := s.run("list"); said != "" {
		t.Errorf("the second time it said %q", said)
	}
}

func TestTheDigest(t *testing.T) {
	p := newPhone(t)
	s := newShell(t, "WEATHERWAKE_TARGET_PHONE="+p.address, "WEATHERWAKE_DIGEST= Phone 9:30  Europe/Berlin mon,Tuesdays; ")
	s.expect("register --label Roof --tag north --timezone Europe/Berlin "+lift, 0)
	for range 2 {
		s.expect("worker --once", 0)
	}
	p.expect(t, "• Roof: 21:00-Tue 00:00")
	s.expect("digest --tag North", 0, "Mon 1 Mar • Roof", "not a safety authority")
	s.expect("digest --tag south --notify phone", 0, "Sent to phone")
	p.expect(t, "No wake is live")
	s.expect("digest --notify fone", 2, "not a target")

	for setting, want := range map[string]string{
		"phone 06:30":             "lacks",
		"phone 25:00 UTC":         "23:59",
		"phone 06:30 Europe/Bern": "no IANA time zone",
		"phone 06:30 UTC daily":   "no weekday",
		"mail 06:30 UTC":          "WEATHERWAKE_TARGET_MAIL is not set",
		p.address + " 06:30 UTC":  "never an address",
	} {
		newShell(t, "WEATHERWAKE_TARGET_PHONE="+p.address, "WEATHERWAKE_DIGEST="+setting).expect("worker --once", 2, want)
	}
}

func TestAHazardIsShownAsASpell(t *testing.T) {
	const gale = "--lat 35 --lng -78 --source synthetic --hazard --rule 'wind_gust_kmh > 35'"
	s := newShell(t)
	s.expect("preview "+gale, 0, "Spell Mon 1 Mar 12:00 UTC to", "Worst gusts 40 km/h", "that it comes")
	s.expect("register "+gale, 0, "; hazard;")
}
