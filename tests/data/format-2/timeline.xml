<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="profile" ps:format="2">
	<date>Sun Dec 27 12:51:33 2026</date>
	<hostname>node1</hostname>
	<pid>6064</pid>
	<thread>0</thread>
	<username>user</username>
	<command>demo</command>
	<wallclock units="ticks">1124070140</wallclock>
	<cputime units="seconds">
		<usertime>0.148114</usertime>
		<systemtime>0.003614</systemtime>
	</cputime>
	<machineinfo>
		<cpucount>2</cpucount>
		<cpuinfo>
			<vendor>Intel</vendor>
			<brand>Intel(R) Xeon(R) Processor @ 2.60GHz</brand>
			<cpuidinfo>family: 6, model: 106, stepping: 6</cpuidinfo>
			<revision>6</revision>
			<clockspeed units="MHz">2593.904</clockspeed>
			<cacheinfo>
				<levels>3</levels>
				<cache type="instruction" level="1" ps:instances="2">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="data" level="1" ps:instances="2">
					<size units="KB">48</size>
					<linesize units="B">64</linesize>
					<associativity type="set">12</associativity>
				</cache>
				<cache type="unified" level="2" ps:instances="2">
					<size units="KB">1280</size>
					<linesize units="B">64</linesize>
					<associativity type="set">20</associativity>
				</cache>
				<cache type="unified" level="3" ps:instances="1">
					<size units="KB">49152</size>
					<linesize units="B">64</linesize>
					<associativity type="set">12</associativity>
				</cache>
			</cacheinfo>
		</cpuinfo>
		<memoryinfo units="MB">24102.72</memoryinfo>
		<syspagesize units="KB">4</syspagesize>
		<ps:topology architecture="x86_64" kernel="7.3.0-fc-v793" cpufamily="6" cpumodel="106" hypervisor="KVM" cpus="0-1" packages="1" cores="2" threads="1" numanodes="1" vectorbits="512" hugepagekb="2048 1048576" transparenthugepages="madvise"/>
	</machineinfo>
	<ps:run job="node1-6063-18f51d58bc99790b" executable="/opt/demo/demo" start="1798375893.165193" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
		<ps:arg value="work=100"/>
		<ps:arg value="sleep=150"/>
		<ps:arg value="other=50"/>
		<ps:remark text="Class itimer samples on the kernel's tick, so work that repeats in step with it, such as every 1, 4 or 10 ms, gets wrong shares. Classes PAPI and perf do not have this limit." ps:code="itimer-tick"/>
	</ps:run>
	<ps:tasks>
		<ps:task process="6064" tid="6064" number="0" name="demo" program="demo" command="./demo work=100 sleep=150 other=50" cpu="0.151729" affinity="0-1"/>
	</ps:tasks>
	<ps:images>
		<ps:image path="/opt/demo/demo" kind="file" buildid="00007200051b70d10170809c5f1d04d4dbc635a4" bytes="27032" modified="1798375893144188584"/>
		<ps:image path="/usr/lib/x86_64-linux-gnu/libc.so.6" kind="file" buildid="00003a7b85ecfce76226e7540bdc6dff59f799d7" bytes="1922136" modified="1796560580000000000"/>
	</ps:images>
	<ps:stacks>
		<ps:site image="0" pc="1170"/>
		<ps:site image="1" pc="27304"/>
		<ps:site image="1" pc="27249"/>
		<ps:site image="0" pc="15e0"/>
		<ps:site image="0" pc="12ab"/>
		<ps:site image="1" pc="fe9b4"/>
		<ps:site image="1" pc="d3592"/>
		<ps:calls>0 1 2 3 4 5 6</ps:calls>
	</ps:stacks>
	<hwpcprofiledata class="itimer">
		<profileinfo>
			<profileevent domain="user" type="native" name="wall-clock" derived="no" ps:description="Elapsed time" ps:unit="wall-ns" ps:skid="next" ps:interrupts="131" ps:lost="0"/>
			<threshold>1003009</threshold>
			<totalsamples>431</totalsamples>
		</profileinfo>
		<module file="/opt/demo/demo" offset="0" ps:image="0">
			<samples ps:task="0">
				<sample pc="134a" ps:caller="3">43</sample>
				<sample pc="134e" ps:caller="3">51</sample>
				<sample pc="14e7" ps:caller="3">34</sample>
				<sample pc="14eb" ps:caller="3">25</sample>
			</samples>
			<samples ps:task="0" ps:state="runnable">
				<sample pc="134a" ps:caller="3">50</sample>
				<sample pc="134e" ps:caller="3">36</sample>
				<sample pc="14e7" ps:caller="3">15</sample>
				<sample pc="14eb" ps:caller="3">29</sample>
			</samples>
		</module>
		<module file="/usr/lib/x86_64-linux-gnu/libc.so.6" offset="0" ps:image="1">
			<samples ps:task="0" ps:state="blocked" ps:syscall="clock_nanosleep">
				<sample pc="cec43" ps:caller="6">148</sample>
			</samples>
		</module>
	</hwpcprofiledata>
	<ps:timeline stride="1">
		<ps:moments>BBERzBCGymE3BFDeXBEoB5CBH6CBFBK/IFDefBFyBzBFG8BrFBG8BnBFEoBpEBCUpCFEoBrBACUxDEG8BZAHmC9GBEoBTEDe3CEG8BRACUxCACUxCBCUlDFEoBDBEoBkDApBEG8BPAEoBlFAFyB5FEEoBRAHmCrGEFyBXAEoBxFBEoBrCEM4DyEARAEoBhEFG8BgDB9CBIqCvCFCU1EAEoBVFDelFEDevEI0EuuBpBEFyBj5CDJ6ChGHF5B/FCG8BPGG8B5EDDezBHDe7DDEoBfHFyB5BCDepDGF4B/BCEoB9DCDehBGBK5EGDeHCFyBrBHHmCrCDCU9DDHnC/DHEoBzDCHmCNHFyB</ps:moments>
		<ps:series process="6064">A4IsuBQ/oFALAAjIsuBLAAAAAvIsuBOAAAAA7HsuBPAAAAA1IsuBOAAAAA7HsuBOAAAAAtIsuBOAAAAA7HsuBDAAAAA7HsuBAAAAAA7HsuBAAAAAA7HsuBAAAAAA7HsuBAAAAAA6HsuBAAAAAA7HsuBJAAAAA7HsuBOAAAAA7HsuBNAAAAA3GsuBOAAAA</ps:series>
	</ps:timeline>
</hwpcreport>
