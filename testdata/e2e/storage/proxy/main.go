// Proxy stands between auron and a store on loopback. It adds latency and
// faults, and counts what passes. It prints its address when it is ready.
//
// GET /_counts returns the counts as JSON. With -hold, ranged reads wait until GET /_release.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

type counts struct {
	Requests     int `json:"requests"`
	RangedBytes  int `json:"ranged_bytes"`
	Faults       int `json:"faults"`
	Held         int `json:"held"`
	MostInFlight int `json:"most_in_flight"`
	inFlight     int
}

type proxy struct {
	upstream  string
	delay     time.Duration
	faults    []string
	share     float64
	released  chan struct{}
	transport http.Transport

	mu     sync.Mutex
	random *rand.Rand
	counts counts
}

func main() {
	p := &proxy{released: make(chan struct{}), random: rand.New(rand.NewPCG(1, 2))}
	p.transport.MaxIdleConnsPerHost, p.transport.DisableCompression = 1024, true
	flag.StringVar(&p.upstream, "to", "", "the store's `host:port`")
	flag.DurationVar(&p.delay, "delay", 0, "added to every request")
	flag.Float64Var(&p.share, "share", 0, "the share of requests that meet a fault")
	faults := flag.String("faults", "500,503,reset,short", "the faults to choose from")
	hold := flag.Bool("hold", false, "hold ranged reads until they are released")
	flag.Parse()
	if p.faults = strings.Split(*faults, ","); !*hold {
		close(p.released)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	log.Fatal(http.Serve(listener, p))
}

func (p *proxy) count(change func(*counts)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.counts)
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/_counts":
		p.count(func(c *counts) { _ = json.NewEncoder(w).Encode(c) })
		return
	case "/_release":
		close(p.released)
		return
	}
	var fault string
	p.count(func(c *counts) {
		c.Requests++
		c.inFlight++
		if c.MostInFlight = max(c.MostInFlight, c.inFlight); p.random.Float64() < p.share {
			fault = p.faults[p.random.IntN(len(p.faults))]
			c.Faults++
		}
	})
	defer p.count(func(c *counts) { c.inFlight-- })
	isRanged := r.Header.Get("Range")+r.Header.Get("X-Ms-Range") != ""
	if isRanged {
		p.count(func(c *counts) { c.Held++ })
		<-p.released
	}
	time.Sleep(p.delay)
	switch fault {
	case "500":
		w.WriteHeader(http.StatusInternalServerError)
	case "503":
		w.WriteHeader(http.StatusServiceUnavailable)
	case "reset":
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	default:
		if n := p.forward(w, r, fault); isRanged {
			p.count(func(c *counts) { c.RangedBytes += int(n) })
		}
	}
}

// forward returns the bytes that it sent. A "short" body is cut off halfway;
// a "trimmed" one is too, but claims to be whole.
func (p *proxy) forward(w http.ResponseWriter, r *http.Request, fault string) int64 {
	r.URL.Scheme, r.URL.Host, r.RequestURI = "http", p.upstream, ""
	response, err := p.transport.RoundTrip(r)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return 0
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	if fault == "" {
		w.WriteHeader(response.StatusCode)
		n, _ := io.Copy(w, response.Body)
		return n
	}
	body, _ := io.ReadAll(response.Body)
	if fault == "trimmed" && len(body) > 0 {
		w.Header().Set("Content-Length", fmt.Sprint(len(body)/2))
	}
	w.WriteHeader(response.StatusCode)
	n, _ := w.Write(body[:len(body)/2])
	if fault == "short" {
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	return int64(n)
}
