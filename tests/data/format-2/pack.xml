<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE packreport>
<packreport xmlns:ps="urn:psprof" generator="psprocess 0.2.0" ps:format="2">
	<machineinfo>
		<cpucount>8</cpucount>
		<cpuinfo>
			<vendor>Example</vendor>
			<brand>Example CPU</brand>
			<revision>1</revision>
			<clockspeed units="MHz">2000.000</clockspeed>
			<cacheinfo>
				<levels>2</levels>
				<cache type="data" level="1">
					<size units="KB">32</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
				<cache type="unified" level="2">
					<size units="KB">1024</size>
					<linesize units="B">64</linesize>
					<associativity type="set">8</associativity>
				</cache>
			</cacheinfo>
		</cpuinfo>
		<memoryinfo units="MB">16000.00</memoryinfo>
		<syspagesize units="KB">4</syspagesize>
		<ps:topology/>
	</machineinfo>
	<ps:table name="header">
		<ps:column name="flags">A</ps:column>
	</ps:table>
	<ps:table name="runs">
		<ps:column name="job">C</ps:column>
		<ps:column name="ranks">E</ps:column>
	</ps:table>
	<ps:table name="events">
		<ps:column name="name">E</ps:column>
		<ps:column name="domain">G</ps:column>
		<ps:column name="unit">C</ps:column>
	</ps:table>
	<ps:table name="modules">
		<ps:column name="path">I</ps:column>
		<ps:column name="buildid">K</ps:column>
		<ps:column name="bytes">w0iB</ps:column>
		<ps:column name="modified">4w8sv+xlw96jD</ps:column>
		<ps:column name="executable">C</ps:column>
		<ps:column name="binary">M</ps:column>
	</ps:table>
	<ps:table name="functions">
		<ps:column name="name">OCCC</ps:column>
		<ps:column name="symbol">AQCC</ps:column>
		<ps:column name="file">AWAA</ps:column>
		<ps:column name="line">AYLJ</ps:column>
		<ps:column name="start">AgkIgS/1I</ps:column>
		<ps:column name="bytes">AuCiBvD</ps:column>
		<ps:column name="producer">AYAX</ps:column>
	</ps:table>
	<ps:table name="frames">
		<ps:column name="function">CEBA</ps:column>
		<ps:column name="file">WAAA</ps:column>
		<ps:column name="line">gBZMB</ps:column>
	</ps:table>
	<ps:table name="locations">
		<ps:column name="address">glIgT/B</ps:column>
		<ps:column name="module">CAA</ps:column>
		<ps:column name="frame">ACE</ps:column>
		<ps:column name="frames">CCB</ps:column>
	</ps:table>
	<ps:table name="stacks">
		<ps:column name="parent">ACA</ps:column>
		<ps:column name="location">ACC</ps:column>
	</ps:table>
	<ps:table name="listings">
		<ps:column name="module">AA</ps:column>
		<ps:column name="start">g2I/R</ps:column>
		<ps:column name="set">CA</ps:column>
		<ps:column name="instruction">Ae</ps:column>
		<ps:column name="instructions">eL</ps:column>
	</ps:table>
	<ps:table name="instructions">
		<ps:column name="address">g2IGEGIQIKGKIIKGEtVKOKQIEIG</ps:column>
		<ps:column name="bytes">GBCCIHCDEBACDBBIEDGHDEBD</ps:column>
		<ps:column name="code">mo/LpgmL+gy0fq28qiGgggggmgldzqhi5kgldggg0hvmExj3xq3mEmu4/qgiCzqm+y3hC0qmiz4Fgggg3+79Bzqr7p/h+Bl9nlYjr0D2/zP0oymn0/L/1+xn0/L0gg8ht47/C3ogkksy7/Cpzn59gGqzn5loGtl85tnG3kriY</ps:column>
		<ps:column name="text">aCCCCCCCCCCCCCCCCCCCCCCP</ps:column>
		<ps:column name="shape">auBpBCqBlBCCCCCCCaVCWRUPCCCP</ps:column>
		<ps:column name="flow">AEDAAAAAAAAAAEGJACBAAAAK</ps:column>
		<ps:column name="target">Au5It5IAAAAAAAAAAg4I/3IAAg2I/1IAAAAA</ps:column>
		<ps:column name="memory">AAACABAACBACBACBACABAAAC</ps:column>
		<ps:column name="padding">AAAAAAACBAAAAAAAAAAAAAAA</ps:column>
		<ps:column name="file">WAAAAAAAAAAAAAAAAAAAAAAA</ps:column>
		<ps:column name="line">QAAAAAAAJKJMBAEMAACAAAAC</ps:column>
	</ps:table>
	<ps:table name="sources">
		<ps:column name="module">A</ps:column>
		<ps:column name="file">W</ps:column>
		<ps:column name="text">yC</ps:column>
	</ps:table>
	<ps:table name="labels">
		<ps:column name="run">A</ps:column>
	</ps:table>
	<ps:table name="documents">
		<ps:column name="source">0CC</ps:column>
		<ps:column name="format">EA</ps:column>
		<ps:column name="collector">4CA</ps:column>
		<ps:column name="date">6CA</ps:column>
		<ps:column name="written">8rz0tu4/64BA</ps:column>
		<ps:column name="start">4rz0tu4/64BA</ps:column>
		<ps:column name="host">8CA</ps:column>
		<ps:column name="user">GA</ps:column>
		<ps:column name="command">MA</ps:column>
		<ps:column name="commandline">+CA</ps:column>
		<ps:column name="executable">IA</ps:column>
		<ps:column name="pid">umJC</ps:column>
		<ps:column name="rank">CC</ps:column>
		<ps:column name="ending">EA</ps:column>
		<ps:column name="wall">wrv0wrv0wr3+Hm86jl86jl8C</ps:column>
		<ps:column name="usertime">wrv0wrv0wr3+Hm86jl86jl8C</ps:column>
		<ps:column name="stride">CA</ps:column>
		<ps:column name="stacks">CA</ps:column>
		<ps:column name="arguments">CA</ps:column>
		<ps:column name="tasks">EA</ps:column>
		<ps:column name="samplings">CA</ps:column>
		<ps:column name="samples">EA</ps:column>
		<ps:column name="moments">4DoB</ps:column>
		<ps:column name="spans">CA</ps:column>
	</ps:table>
	<ps:table name="arguments">
		<ps:column name="value">+CA</ps:column>
	</ps:table>
	<ps:table name="tasks">
		<ps:column name="process">umJACA</ps:column>
		<ps:column name="tid">AumJtmJwmJ</ps:column>
		<ps:column name="name">AMLM</ps:column>
		<ps:column name="program">MAAA</ps:column>
	</ps:table>
	<ps:table name="samplings">
		<ps:column name="event">AA</ps:column>
		<ps:column name="class">gDA</ps:column>
		<ps:column name="version">iDA</ps:column>
		<ps:column name="period">gkh9BA</ps:column>
		<ps:column name="interrupts">4DoB</ps:column>
		<ps:column name="samples">4DoB</ps:column>
	</ps:table>
	<ps:table name="samples">
		<ps:column name="task">CAAA</ps:column>
		<ps:column name="stack">CCBC</ps:column>
		<ps:column name="samples">6C7B6CvC</ps:column>
		<ps:column name="amount">g0y61C/3hn5Bg0y61C//spsC</ps:column>
	</ps:table>
	<ps:table name="moments">
		<ps:column name="task">CAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA</ps:column>
		<ps:column name="sample">AACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACBAACB</ps:column>
		<ps:column name="start">Aw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+BvnzDw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+Bw+B</ps:column>
		<ps:column name="samples">CAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA</ps:column>
		<ps:column name="amount">gkh9BAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA</ps:column>
	</ps:table>
	<ps:table name="spans">
		<ps:column name="process">umJC</ps:column>
		<ps:column name="end">gm1DA</ps:column>
		<ps:column name="resident_kb">ggEA</ps:column>
	</ps:table>
	<ps:strings>
		<ps:lengths>FJERoBGCEFGXvCQRWToBVdNWQSXQRDSoBMtBSQSKHdHiBjB1LJJLYFIED</ps:lengths>
		<ps:piece value="job-1cpu-clockuser/home/user/solver589b2f33c2ac8d51ca9c54cc84edd007f63eaf84solver??mainrelaxsmooth/home/user/src/solver.cGNU C17 12.2.0 -mtune=generic -march=x86-64 -g -O2 -fasynchronous-unwind-tablescmp    $0x2,%esijle    relax+0x37lea    -0x3(%rsi),%edxmovsd  (%rdi),%xmm0movsd  0xe94(%rip),%xmm1        # 0x2008lea    0x8(%rdi),%raxlea    0x10(%rdi,%rdx,8),%rdxnopl   (%rax)addsd  0x8(%rax),%xmm0add    $0x8,%raxmulsd  %xmm1,%xmm0movsd  %xmm0,-0x8(%rax)cmp    %rax,%rdxjne    relax+0x20retmov    $0x3e8,%esilea    0x2ff4(%rip),%rdi        # grid.0call   relaxmovsd  0x2fef(%rip),%xmm1        # grid.0+0x8pxor   %xmm0,%xmm0xor    %eax,%eaxcomisd %xmm0,%xmm1seta   %aljle    movsd  (%rip),%xmm1        # jne    lea    (%rip),%rdi        # grid.0movsd  (%rip),%xmm1        # grid.0static inline double smooth(double left, double right){        return (left + right) / 2;}__attribute__((noinline)) void relax(double *grid, int size){        for (int i = 1; i + 1 &lt; size; i++)                grid[i] = smooth(grid[i - 1], grid[i + 1]);}int main(void){        static double grid[1000];        relax(grid, 1000);        return grid[1] &gt; 0;}out/0.xmlout/1.xmlpsrun 0.1.0Tue Mar  3 09:15:42 2026node1./solverperf1.0"/>
	</ps:strings>
</packreport>
