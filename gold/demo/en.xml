<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Sun</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">The '''Sun''' is the [[star]] at the centre of the [[Solar System]]. It consists mostly of hydrogen and helium, and its [[gravity]] holds the Solar System together. The nearest planet is [[Mercury (planet)|Mercury]], which receives far more radiation than [[Earth]].

== Energy ==
Like many other stars, the Sun releases energy by turning hydrogen into helium in its core. This energy leaves the surface as light, which reaches Mercury in three minutes and Earth in eight. During a total [[solar eclipse]] the surface is hidden, so a solar eclipse reveals the faint corona.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Earth</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Earth''' is the third [[planet]] from the [[Sun]] and the largest rocky body in the [[Solar System]]. It is the only planet known to support life. Oceans cover most of its surface, and its atmosphere consists mainly of nitrogen and oxygen.

Earth circles the Sun once a year and has one natural satellite, the [[Moon]]. The Moon raises [[tide]]s in the oceans, and the tides gradually slow the rotation of the planet. When the Moon hides the Sun, a [[solar eclipse]] occurs. Each solar eclipse is visible from only part of the surface.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Moon</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">The '''Moon''' is the only natural satellite of [[Earth]]. Its surface is covered with craters and dark plains of ancient lava. It shines by reflecting light from the [[Sun]], and its phases change as it moves along its orbit.

[[File:Moon.jpg|thumb|The full Moon seen from [[Earth]]]]
The pull of the Moon is the main cause of the [[tide]]s on Earth, and the tides slowly widen its orbit. When it passes directly between Earth and the Sun, a [[solar eclipse]] occurs. A solar eclipse is therefore possible only at new moon. Astronauts first walked among the craters in 1969.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Solar System</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">The '''Solar System''' consists of the [[Sun]] and the bodies that [[gravity]] binds to it. These include eight [[planet]]s and countless asteroids and comets. The Sun, its only [[star]], holds almost all of the mass.

The system formed about 4.6 billion years ago, when gravity made a cloud of gas and dust collapse. The four inner planets, from [[Mercury (planet)|Mercury]] to Mars, are rocky, while the outer planets are giants. Mercury is the smallest and Jupiter the largest. Most known asteroids orbit between Mars and Jupiter, whereas comets come from the cold outer regions.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Planet</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''planet''' is a large body that orbits a [[star]] and has been rounded by its own [[gravity]]. Planets grow in a disc of gas and dust around a young star. Over time they clear smaller bodies from their orbits.

The [[Solar System]] has eight planets. [[Mercury (planet)|Mercury]], Venus, [[Earth]] and Mars are made of rock and metal, while the other four are giants rich in gas or ice. Earth is the largest rocky planet and Mercury the smallest. Outside the Solar System, telescopes have found thousands of planets around other stars.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Star</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''star''' is a luminous sphere of hot plasma held together by [[gravity]]. The nearest star is the [[Sun]]. Stars are born when gravity compresses a cloud of gas, and the leftover material often forms [[planet]]s.

A star draws its energy from [[nuclear fusion]], which turns hydrogen into helium in the core. Its mass decides how long the hydrogen lasts. The Sun will warm its planets for about five billion more years and end as a white dwarf. A star of much greater mass burns out quickly and explodes as a supernova.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Gravity</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Gravity''' is the attraction between all bodies that have mass. The force grows with mass and weakens with distance. It gathers clouds of gas into [[star]]s and keeps the planets of the [[Solar System]] in their orbits. The pull of the [[Moon]] raises [[tide]]s in the oceans.

Isaac Newton showed that a single law explains falling objects, the tides and the orbits in the Solar System. Albert Einstein later described gravity as a curvature of spacetime rather than a force. His theory predicts that a very massive star can collapse into a black hole.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Tide</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''tide''' is the regular rise and fall of the sea level. Tides are caused by the [[gravitation]] of the [[Moon]] and the [[Sun]], together with the rotation of [[Earth]]. Most coasts have high water twice a day.

Because gravitation weakens with distance, the Moon pulls harder on the near side of Earth than on the far side. When the Sun and the Moon are in line, high water rises further than usual, producing a spring tide. The shape of the coast also matters: in narrow bays the sea level can change by over ten metres.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Solar eclipse</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''solar eclipse''' occurs when the [[Moon]] passes between [[Earth]] and the [[Sun]] and casts its shadow on the ground. Eclipses do not happen every month, because the orbit of the Moon is tilted and the shadow usually misses Earth.

In a total eclipse the Moon covers the whole Sun for a few minutes, and observers can see the corona. When the Moon is in the distant part of its orbit, a bright ring remains visible. Observers need special filters to protect their eyes, since the Sun is far brighter than the corona.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Mercury (planet)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercury''' is the smallest [[planet]] in the [[Solar System]] and the closest to the [[Sun]]. It completes an orbit in 88 days, faster than any other planet. Its surface is covered with craters and resembles that of the [[Moon]].

Mercury has a large iron core but almost no atmosphere. Without an atmosphere to hold heat, the surface is scorched by day and freezes at night. Space probes have found ice in polar craters that the Sun never reaches. Some of the oldest craters date from the early history of the Solar System.

== See also ==
* [[Earth]]

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravity" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#REDIRECT [[Gravity]]</text>
    </revision>
  </page>
</mediawiki>
