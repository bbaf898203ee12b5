<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE hwpcreport>
<hwpcreport xmlns:ps="urn:psprof" version="0.2" generator="psrun 0.1.0" mode="profile" ps:format="1">
	<date>Fri Dec 25 12:53:57 2026</date>
	<hostname>node1</hostname>
	<pid>27632</pid>
	<thread>0</thread>
	<username>user</username>
	<command md5sum="4a9f82f532b661a45910d8123fbebe9b">demo</command>
	<annotation>a note</annotation>
	<wallclock units="ticks">255662113</wallclock>
	<cputime units="seconds">
		<usertime>0.083515</usertime>
		<systemtime>0.007953</systemtime>
	</cputime>
	<machineinfo>
		<cpucount>2</cpucount>
		<cpuinfo>
			<vendor>AMD</vendor>
			<brand>AMD EPYC</brand>
			<cpuidinfo>family: 25, model: 1, stepping: 1</cpuidinfo>
			<revision>1</revision>
			<clockspeed units="MHz">2445.406</clockspeed>
			<cacheinfo>
				<levels>3</levels>
				<cache type="instruction" level="1" ps:instances="2">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="data" level="1" ps:instances="2">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="unified" level="2" ps:instances="2">
					<size units="KB">512</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="unified" level="3" ps:instances="1">
					<size units="KB">32768</size>
					<linesize units="B">64</linesize>
					<associativity type="set">16</associativity>
				</cache>
			</cacheinfo>
			<tlbinfo>
				<tlb type="instruction" level="1" ps:pagekb="4">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="1" ps:pagekb="2048">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="1" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="4">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="2048">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="data" level="1" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
				<tlb type="instruction" level="2" ps:pagekb="4">
					<entries>512</entries>
					<associativity type="set">4</associativity>
				</tlb>
				<tlb type="instruction" level="2" ps:pagekb="2048">
					<entries>512</entries>
					<associativity type="set">2</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="4">
					<entries>2048</entries>
					<associativity type="set">8</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="2048">
					<entries>2048</entries>
					<associativity type="set">4</associativity>
				</tlb>
				<tlb type="data" level="2" ps:pagekb="1048576">
					<entries>64</entries>
					<associativity type="full">0</associativity>
				</tlb>
			</tlbinfo>
		</cpuinfo>
		<memoryinfo units="MB">24102.72</memoryinfo>
		<syspagesize units="KB">4</syspagesize>
		<ps:topology architecture="x86_64" kernel="6.1.0" cpufamily="25" cpumodel="1" hypervisor="KVM" cpus="0-1" packages="1" cores="2" threads="1" numanodes="1" hugepagekb="2048 1048576" transparenthugepages="madvise"/>
	</machineinfo>
	<ps:run job="node1-27631-18f480513466a382" executable="/opt/demo/demo" start="1798203237.515518" target="command" ending="exited" status="0">
		<ps:arg value="./demo"/>
	</ps:run>
	<ps:tasks>
		<ps:task process="27632" tid="27632" number="0" name="demo" program="demo" cpu="0.061122" affinity="0-1"/>
		<ps:task process="27632" tid="27636" number="1" name="demo" program="demo" cpu="0.030253"/>
	</ps:tasks>
	<ps:images>
		<ps:image path="/opt/demo/demo" kind="file" buildid="32c063090e667588d9c61aceabef6ad343630404" bytes="18896" modified="1798203237477234681"/>
	</ps:images>
	<hwpcprofiledata class="PAPI" version="7.0.0.0">
		<profileinfo>
			<profileevent domain="user" type="native" name="cpu-clock" derived="no" ps:description="CPU time in nanoseconds" ps:unit="cpu-ns" ps:skid="next" ps:interrupts="79" ps:lost="0"/>
			<threshold>1003009</threshold>
			<totalsamples>79</totalsamples>
		</profileinfo>
		<module file="/opt/demo/demo" offset="0" ps:image="0">
			<samples ps:task="0">
				<sample pc="1193">20</sample>
				<sample pc="1196">1</sample>
				<sample pc="119a">2</sample>
				<sample pc="119e">27</sample>
			</samples>
			<samples ps:task="1">
				<sample pc="1193">13</sample>
				<sample pc="119e">16</sample>
			</samples>
		</module>
	</hwpcprofiledata>
</hwpcreport>
