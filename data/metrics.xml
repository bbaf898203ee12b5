<?xml version="1.0" encoding="UTF-8"?>
<!-- The stock metrics of the counting report, in its order. schemas/metrics.xsd has the form. -->
<psmetrics>
  <metric>
    <name>ipc</name>
    <description>Graduated instructions per cycle</description>
    <divide><ci>PAPI_TOT_INS</ci><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>issued_per_cycle</name>
    <description>Issued instructions per cycle</description>
    <divide><ci>PAPI_TOT_IIS</ci><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>graduated_per_issued</name>
    <description>Graduated instructions per issued instruction</description>
    <divide><ci>PAPI_TOT_INS</ci><ci>PAPI_TOT_IIS</ci></divide>
  </metric>
  <metric>
    <name>fp_per_cycle</name>
    <description>Graduated floating point instructions per cycle</description>
    <divide><ci>PAPI_FP_INS</ci><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>fp_per_instruction</name>
    <description>Floating point instructions per graduated instruction</description>
    <divide><ci>PAPI_FP_INS</ci><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>memory_per_cycle</name>
    <description>Graduated loads &amp; stores per cycle</description>
    <divide><ci>PAPI_LST_INS</ci><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>memory_per_fp</name>
    <description>Graduated loads &amp; stores per floating point instruction</description>
    <divide><ci>PAPI_LST_INS</ci><ci>PAPI_FP_INS</ci></divide>
  </metric>
  <metric>
    <name>no_issue</name>
    <description>% cycles with no instruction issue</description>
    <times><cn>100</cn><divide><ci>PAPI_STL_ICY</ci><ci>PAPI_TOT_CYC</ci></divide></times>
  </metric>
  <metric>
    <name>resource_stalls</name>
    <description>% cycles stalled on any resource</description>
    <times><cn>100</cn><divide><ci>PAPI_RES_STL</ci><ci>PAPI_TOT_CYC</ci></divide></times>
  </metric>
  <metric>
    <name>memory_stalls</name>
    <description>% cycles stalled on memory access</description>
    <times><cn>100</cn><divide><ci>PAPI_MEM_SCY</ci><ci>PAPI_TOT_CYC</ci></divide></times>
  </metric>
  <metric>
    <name>l1_miss_ratio</name>
    <description>Level 1 cache miss ratio</description>
    <divide><ci>PAPI_L1_TCM</ci><ci>PAPI_L1_TCA</ci></divide>
  </metric>
  <metric>
    <name>l2_miss_ratio</name>
    <description>Level 2 cache miss ratio</description>
    <divide><ci>PAPI_L2_TCM</ci><ci>PAPI_L2_TCA</ci></divide>
  </metric>
  <metric>
    <name>l3_miss_ratio</name>
    <description>Level 3 cache miss ratio</description>
    <divide><ci>PAPI_L3_TCM</ci><ci>PAPI_L3_TCA</ci></divide>
  </metric>
  <metric>
    <name>l1_hit_rate</name>
    <description>Level 1 cache hit rate (data)</description>
    <minus><cn>1</cn><divide><ci>PAPI_L1_DCM</ci><ci>PAPI_LST_INS</ci></divide></minus>
  </metric>
  <metric>
    <name>l2_hit_rate</name>
    <description>Level 2 cache hit rate (data)</description>
    <minus><cn>1</cn><divide><ci>PAPI_L2_DCM</ci><ci>PAPI_L1_DCM</ci></divide></minus>
  </metric>
  <metric>
    <name>l1_line_reuse</name>
    <description>Level 1 cache line reuse (data)</description>
    <divide><minus><ci>PAPI_LST_INS</ci><ci>PAPI_L1_DCM</ci></minus><ci>PAPI_L1_DCM</ci></divide>
  </metric>
  <metric>
    <name>l2_line_reuse</name>
    <description>Level 2 cache line reuse (data)</description>
    <divide><minus><ci>PAPI_L1_DCM</ci><ci>PAPI_L2_DCM</ci></minus><ci>PAPI_L2_DCM</ci></divide>
  </metric>
  <metric>
    <name>l1_bandwidth</name>
    <description>Bandwidth used to level 1 cache (MB/s)</description>
    <divide><times><ci>PAPI_L1_TCM</ci><ci>L1CACHELINE</ci></times><times><ci>CPUSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>l2_bandwidth</name>
    <description>Bandwidth used to level 2 cache (MB/s)</description>
    <divide><times><ci>PAPI_L2_TCM</ci><ci>L2CACHELINE</ci></times><times><ci>CPUSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>l3_bandwidth</name>
    <description>Bandwidth used to level 3 cache (MB/s)</description>
    <divide><times><ci>PAPI_L3_TCM</ci><ci>L3CACHELINE</ci></times><times><ci>CPUSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>l1_load_misses</name>
    <description>Level 1 data load misses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>L1-dcache-load-misses</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>l2_accesses</name>
    <description>Level 2 cache accesses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>PAPI_L2_TCA</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>l2_data_misses</name>
    <description>Level 2 data misses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>PAPI_L2_DCM</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>cache_misses</name>
    <description>cache-misses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>cache-misses</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>cache_references</name>
    <description>cache-references per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>cache-references</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>tlb_misses</name>
    <description>Data TLB misses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>PAPI_TLB_DM</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>tlb_load_misses</name>
    <description>Data TLB load misses per 1000 instructions</description>
    <divide><times><cn>1000</cn><ci>dTLB-load-misses</ci></times><ci>PAPI_TOT_INS</ci></divide>
  </metric>
  <metric>
    <name>mispredicted_per_predicted</name>
    <description>Ratio of mispredicted to correctly predicted branches</description>
    <divide><ci>PAPI_BR_MSP</ci><ci>PAPI_BR_PRC</ci></divide>
  </metric>
  <metric>
    <name>mispredicted</name>
    <description>% branches mispredicted</description>
    <times><cn>100</cn><divide><ci>PAPI_BR_MSP</ci><ci>PAPI_BR_INS</ci></divide></times>
  </metric>
  <metric>
    <name>branch_misses</name>
    <description>% branch-misses of all branches</description>
    <times><cn>100</cn><divide><ci>branch-misses</ci><ci>PAPI_BR_INS</ci></divide></times>
  </metric>
  <metric>
    <name>fault_rate</name>
    <description>Page faults per CPU second</description>
    <divide><ci>page-faults</ci><ci>CPUSECS</ci></divide>
  </metric>
  <metric>
    <name>major_fault_rate</name>
    <description>Page faults with I/O per CPU second</description>
    <divide><ci>major-faults</ci><ci>CPUSECS</ci></divide>
  </metric>
  <metric>
    <name>switch_rate</name>
    <description>Context switches per CPU second</description>
    <divide><ci>context-switches</ci><ci>CPUSECS</ci></divide>
  </metric>
  <metric>
    <name>migration_rate</name>
    <description>Moves to another CPU per CPU second</description>
    <divide><ci>cpu-migrations</ci><ci>CPUSECS</ci></divide>
  </metric>
  <metric>
    <name>mflops_cycles</name>
    <description>MFLOPS (cycles)</description>
    <divide><times><ci>PAPI_FP_OPS</ci><ci>MHZ</ci></times><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>mflops_wall</name>
    <description>MFLOPS (wall clock)</description>
    <divide><ci>PAPI_FP_OPS</ci><times><ci>WALLSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>dp_mflops_cycles</name>
    <description>MFLOPS (cycles), double precision</description>
    <divide><times><ci>PAPI_DP_OPS</ci><ci>MHZ</ci></times><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>dp_mflops_wall</name>
    <description>MFLOPS (wall clock), double precision</description>
    <divide><ci>PAPI_DP_OPS</ci><times><ci>WALLSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>mflips_cycles</name>
    <description>MFLIPS (cycles)</description>
    <divide><times><ci>PAPI_FP_INS</ci><ci>MHZ</ci></times><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>mflips_wall</name>
    <description>MFLIPS (wall clock)</description>
    <divide><ci>PAPI_FP_INS</ci><times><ci>WALLSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>mips_cycles</name>
    <description>MIPS (cycles)</description>
    <divide><times><ci>PAPI_TOT_INS</ci><ci>MHZ</ci></times><ci>PAPI_TOT_CYC</ci></divide>
  </metric>
  <metric>
    <name>mips_wall</name>
    <description>MIPS (wall clock)</description>
    <divide><ci>PAPI_TOT_INS</ci><times><ci>WALLSECS</ci><cn>1e6</cn></times></divide>
  </metric>
  <metric>
    <name>cpu_time</name>
    <description>CPU time (seconds)</description>
    <ci>CPUSECS</ci>
  </metric>
  <metric>
    <name>wall_time</name>
    <description>Wall clock time (seconds)</description>
    <ci>WALLSECS</ci>
  </metric>
  <metric>
    <name>utilization</name>
    <description>% CPU utilization</description>
    <times><cn>100</cn><divide><ci>CPUSECS</ci><ci>WALLSECS</ci></divide></times>
  </metric>
  <metric>
    <name>cpus_busy</name>
    <description>CPUs kept busy</description>
    <divide><ci>cpu-clock</ci><times><ci>WALLSECS</ci><cn>1e9</cn></times></divide>
  </metric>
</psmetrics>
