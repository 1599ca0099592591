// Sums the numbers in a file with goroutines, a timer and the garbage collector.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	words := strings.Fields(string(text))
	numbers := make(chan int)
	for _, word := range words {
		go func(word string) {
			time.Sleep(time.Millisecond)
			number, _ := strconv.Atoi(word)
			numbers <- number
		}(word)
	}
	runtime.GC()
	sum := 0
	for range words {
		sum += <-numbers
	}
	fmt.Println(sum)
}
