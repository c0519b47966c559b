package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestLargeBodiesTakeTurnsAndHoldUpNoSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var serving, served, refused atomic.Int32
		release := make(chan struct{})
		handler := Limit(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); len(body) > smallBody {
				serving.Add(1)
				<-release
			}
			served.Add(1)
		}))
		post := func(body string) {
			reply := httptest.NewRecorder()
			chunked := io.NopCloser(strings.NewReader(body)) // so the request states no length
			if handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/", chunked)); reply.Code == http.StatusServiceUnavailable {
				refused.Add(1)
			}
		}
		for range largeAtOnce + mostWaiting + 5 {
			go post(strings.Repeat("x", smallBody+1))
		}
		synctest.Wait()
		post("small")
		if serving.Load() != largeAtOnce || refused.Load() != 5 || served.Load() != 1 {
			t.Errorf("%d large being served, %d refused, %d small served", serving.Load(), refused.Load(), served.Load())
		}
		close(release)
		synctest.Wait()
		if served.Load() != 1+largeAtOnce+mostWaiting {
			t.Errorf("%d were served in the end", served.Load())
		}
	})
}
