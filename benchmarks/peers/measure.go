package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// measurement is of a command and all its children.
type measurement struct {
	wall, cpu time.Duration
	// memory is in bytes; 0 if it was not watched, or the system has no /proc.
	memory int64
}

// memoryInterval catches the peak of a run of a tenth of a second. It grows with the
// run, so that watching a long one costs almost nothing.
func memoryInterval(elapsed time.Duration) time.Duration {
	return min(max(2*time.Millisecond, elapsed/50), 100*time.Millisecond)
}

// measure runs a command. Watching its memory takes CPU time, and spoils the timing of a short one.
func measure(command []string, allowedExit int, watchMemory bool) (m measurement, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return m, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		var samples <-chan time.Time
		if watchMemory {
			samples = time.After(memoryInterval(time.Since(start)))
		}
		select {
		case <-samples:
			m.memory = max(m.memory, residentBytes(strconv.Itoa(cmd.Process.Pid)))
		case err := <-ended:
			m.wall, m.cpu = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			if err != nil && cmd.ProcessState.ExitCode() != allowedExit {
				return m, fmt.Errorf("%w\n%s", err, &log)
			}
			return m, nil
		}
	}
}

// residentBytes adds up a process and its descendants, so shared pages count in each.
func residentBytes(pid string) (total int64) {
	var size, pages int64
	statm, _ := os.ReadFile("/proc/" + pid + "/statm") // it may just have ended
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += residentBytes(child)
		}
	}
	return total + pages*int64(os.Getpagesize())
}
