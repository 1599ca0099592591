// What Go's runtime asks of a kernel: threads, signals on alternate stacks, timers and epoll.
package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

func main() {
	// The loop makes no call, so the collector can stop it only by a signal.
	var done atomic.Bool
	go func() {
		for !done.Load() {
		}
	}()
	time.Sleep(time.Millisecond)
	runtime.GC()
	done.Store(true)

	reader, writer, _ := os.Pipe()
	time.AfterFunc(time.Millisecond, func() {
		writer.WriteString("piped")
		writer.Close()
	})
	text, _ := io.ReadAll(reader)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(string(text), <-signals)

	defer func() { fmt.Println(recover()) }()
	var nowhere *int
	*nowhere = 1
}
