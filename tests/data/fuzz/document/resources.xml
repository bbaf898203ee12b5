<resourcereport><pid>7</pid><starttime>Tue Mar  3 09:15:42 2026</starttime><exitcode type="signal">9</exitcode><maxrss units="KB">5</maxrss><maxvm>2.5</maxvm></resourcereport>
